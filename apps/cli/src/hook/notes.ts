import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HookNotes } from '@carryon/core';
import { findHome } from '@carryon/engine';

/** A note that cannot be read or written is lost, and the session goes on. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A file for each note. They lie among the engine's marks, and are cleared away with those after a month. */
export function notesOf(harness: string): HookNotes {
  const folder = join(findHome(process.env).dataDir, 'marks');
  const pathOf = (name: string) => join(folder, `${harness}-${hash('sha256', name).slice(0, 24)}`);
  return {
    get: (name) => attempt(() => readFileSync(pathOf(name), 'utf8')),
    set: (name, text) =>
      attempt(() => {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(pathOf(name), text, { mode: 0o600 });
      }),
    take: (name) =>
      attempt(() => {
        const text = readFileSync(pathOf(name), 'utf8');
        unlinkSync(pathOf(name));
        return text;
      }),
  };
}
