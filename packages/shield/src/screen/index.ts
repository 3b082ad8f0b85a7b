export { cautiousAction, guessAction } from './actions.ts';
export { type Admission, admit, type Consent } from './admit.ts';
export { memoryKeeper } from './memory-keeper.ts';
export { isScreened, PLACEHOLDER_NOTE, Screen } from './screen.ts';
export { Standby } from './standby.ts';
export type {
  Files,
  Grant,
  Keeper,
  KeptSecret,
  ScreenEvent,
  ScreenPolicy,
  ToolCall,
  ToolUse,
  Verdict,
} from './types.ts';
