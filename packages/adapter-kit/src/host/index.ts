// For code that runs inside a harness, where there may be no Node.

export { bunRuntime } from './bun.ts';
export { engineCommand } from './command.ts';
export { type Decide, PluginEngine } from './engine.ts';
export { masked, type Origin } from './masked.ts';
export { MaskedOnce } from './masked-once.ts';
export { type EndedTurn, type NextTurnHost, startNextTurn, type WaitingHost, waitAsTold } from './next-turn.ts';
export { asNote, withoutNotes } from './notes.ts';
export type { Command, Runtime } from './runtime.ts';
