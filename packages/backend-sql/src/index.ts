export { append } from './append.ts';
export { decompress, toBlock } from './blocks.ts';
export type { Connection, EventRow, PlacedEntry } from './connection.ts';
export { bury, removeSession } from './forget.ts';
export { addressOf, eventKey, keysOf, POSITIONS, TAGS } from './keys.ts';
export { sessionKey, sessionsIn, sessionsLike, toSession } from './sessions.ts';
export { SqlStore } from './store.ts';
export type { Tables } from './tables.ts';
