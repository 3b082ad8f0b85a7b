// For code that runs inside a harness, where there may be no Node.

export { type EndedTurn, type NextTurnHost, startNextTurn, type WaitingHost, waitAsTold } from './next-turn.ts';
