import { existsSync, readFileSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { CarryonError, describeError } from '@carryon/core';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

const Entry = z.looseObject({ version: z.unknown().optional(), enabled: z.unknown().optional() });
const Lock = z.looseObject({ plugins: z.record(z.string(), Entry).default({}) });
type Lock = z.infer<typeof Lock>;

/** omp's list of plugins, as it was when this was made. Whatever else omp keeps in that file is left as it is. */
export class PluginList {
  /** Null if there is no such file. */
  readonly text: string | null;
  readonly #lock: Lock;

  constructor(readonly path: string) {
    try {
      this.text = existsSync(path) ? readFileSync(path, 'utf8') : null;
      this.#lock = parseLock(this.text);
    } catch (error) {
      const message = `omp's list of plugins, ${path}, cannot be read: ${describeError(error)}.`;
      throw new CarryonError('install-conflict', message, 'Correct it, then try again. Nothing was changed.');
    }
  }

  get plugins(): Lock['plugins'] {
    return this.#lock.plugins;
  }

  enable(name: string, version: string): void {
    const entry = { enabledFeatures: null, ...this.plugins[name], version, enabled: true };
    this.#write({ ...this.#lock, plugins: { ...this.plugins, [name]: entry } });
  }

  /** If nothing else has changed since the file held `before`, it holds that again, byte for byte. */
  remove(name: string, before: string | null): void {
    const { [name]: _, ...plugins } = this.plugins;
    const rest = { ...this.#lock, plugins };
    // omp adds an empty section of settings whenever it saves the file.
    if (!isDeepStrictEqual({ settings: {}, ...rest }, { settings: {}, ...parseLock(before) })) this.#write(rest);
    else if (before === null) rmSync(this.path);
    else writeFileAtomic.sync(this.path, before);
  }

  #write(lock: Lock): void {
    writeFileAtomic.sync(this.path, JSON.stringify(lock, null, 2));
  }
}

function parseLock(text: string | null): Lock {
  return Lock.parse(JSON.parse(text?.trim() ?? '{}'));
}
