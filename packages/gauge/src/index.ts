export { type Cause, type Health, health, RECENT_EVENTS } from './health.ts';
export {
  DEFAULT_THRESHOLDS,
  type Level,
  percentLeft,
  type Reported,
  type Step,
  stepsReached,
  type Thresholds,
  turnsLeft,
} from './level.ts';
export { type GaugeOptions, gaugeSegments, type Reading, renderGauge, type Segment } from './render.ts';
export { type Calibration, type ContextUse, calibrate, contextUse, estimateThreshold } from './usage.ts';
