// For carryon's other packages. It is no part of the public API, and may change in any release.

export { fitWithin, imageTokens, planShrink, type Size } from './images.ts';
export * from './index.ts';
export { conflictOf, isStale, writersAmong } from './isolation.ts';
export { PROTECTED_BRANCHES } from './loop/preflight.ts';
export { limitReached, renewedLimits, STOP_REASONS } from './loop/step.ts';
