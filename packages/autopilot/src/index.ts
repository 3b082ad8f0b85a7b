export { type CommandVerdict, checkCommand, type GuardPolicy, guardRules } from './guard/check.ts';
export { fitWithin, imageTokens, planShrink, type ShrinkPolicy, type Size } from './images.ts';
export { conflictOf, isStale, type Subagent, type Writer, writersAmong } from './isolation.ts';
export { type Checkout, type Preflight, PROTECTED_BRANCHES, preflight } from './loop/preflight.ts';
export { type Report, readTasks, renderReport } from './loop/report.ts';
export { afterTurn, DEFAULT_LIMITS, type Limits, limitReached, NO_PROGRESS, type Progress, renewedLimits, type Step, STOP_REASONS, type StopReason, type Turn } from './loop/step.ts';
