export { type CommandVerdict, checkCommand, type GuardPolicy, guardRules } from './guard/check.ts';
export { fitWithin, imageTokens, planShrink, type ShrinkPolicy, type Size } from './images.ts';
export { conflictOf, isStale, type Subagent, type Writer, writersAmong } from './isolation.ts';
export { type Checkout, PROTECTED_BRANCHES, type Preflight, preflight } from './loop/preflight.ts';
export { type Report, readTasks, renderReport } from './loop/report.ts';
export {
  afterTurn,
  DEFAULT_LIMITS,
  type Limits,
  limitReached,
  NO_PROGRESS,
  type Progress,
  renewedLimits,
  STOP_REASONS,
  type Step,
  type StopReason,
  type Turn,
} from './loop/step.ts';
