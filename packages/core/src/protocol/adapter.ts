/** All that an adapter needs of core. It loads no zod, so it stays small inside a harness. */
export { CarryonError } from '../error.ts';
export type { Action, Outcome } from '../models/event.ts';
export { printable } from '../text.ts';
export { EngineClient } from './client.ts';
export type { Transport } from './connection.ts';
export { canCarry, type EffectOf, effectOf, rewritten, textsOf } from './effects.ts';
export { EngineLink, type Fallback } from './link.ts';
export type { ContextReport, Declaration, Effect, HostEvent, HostSession, SessionEvent } from './messages.ts';
export { PROTOCOL_VERSION } from './version.ts';
