export { type CommandVerdict, checkCommand, type GuardPolicy, guardRules } from './guard/check.ts';
export { type Checkout, type Preflight, preflight } from './loop/preflight.ts';
export { type Report, renderReport } from './loop/report.ts';
export {
  afterTurn,
  DEFAULT_LIMITS,
  type Limits,
  NO_PROGRESS,
  type Progress,
  type Step,
  type StopReason,
  type Turn,
} from './loop/step.ts';
