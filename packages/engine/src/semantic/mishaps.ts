import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '@carryon/memory/internal';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { readSmallFile } from '../system/files.ts';
import type { Home } from '../system/home.ts';
import { semanticDir } from './folders.ts';

/** What went wrong in embedding with one model. Work in the background has nobody to tell, so `status` reads this. */
export interface Mishaps {
  /** The ids of the events that the embedder would not take. */
  refused: string[];
  /** Why the last attempt stopped, masked. */
  failure?: string;
}

const pathOf = (home: Home) => join(semanticDir(home), 'mishaps.json');

export function readMishaps(home: Home, model: string): Mishaps {
  const Saved = z.object({ model: z.literal(model), refused: z.array(z.string()), failure: z.string().optional() });
  const { refused = [], failure } = Saved.safeParse(parse(readSmallFile(pathOf(home)) ?? '')).data ?? {};
  return { refused, failure };
}

/** Adds to the refusals, and replaces the failure. */
export function recordMishaps(home: Home, model: string, { refused, failure }: Mishaps): void {
  const before = readMishaps(home, model);
  if (refused.length === 0 && failure === before.failure) return;
  mkdirSync(semanticDir(home), { recursive: true, mode: 0o700 });
  const all = { model, refused: [...new Set([...before.refused, ...refused])], failure };
  replaceFile(pathOf(home), JSON.stringify(all), { mode: 0o600 });
}
