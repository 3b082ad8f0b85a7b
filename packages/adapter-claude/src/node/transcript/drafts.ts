import type { Event } from '@carryon/core';

type Without<T, Keys extends PropertyKey> = T extends unknown ? Omit<T, Keys> : never;

/** An event before it has its id, time and agent. `key` is its identity in the source, if not its record's. */
export type Draft = Without<Event, 'id' | 'at' | 'agent'> & { key?: string };
