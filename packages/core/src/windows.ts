/** What every package that names, replaces or runs a file has to know of Windows. */
import { CarryonError } from './error.ts';

const PATIENCE_MS = 2000;
const PAUSE_MS = 20;

/** Whether an absolute path is one of Windows', whatever system this is. */
export const isWindowsPath = (path: string) => /^(?:[a-z]:[\\/]|\\\\)/i.test(path);

/** The same for all spellings of a path. Windows minds neither the case of a letter nor the way that a slash leans. */
export const pathKey = (path: string) => (isWindowsPath(path) ? path.toLowerCase().replaceAll('\\', '/') : path);

/**
 * Replaces, moves or removes `path`, with `change`. Windows refuses that while any process has the file open, as a
 * reader or a virus scanner has for a moment, so there it tries for two seconds, and then throws `file-in-use`.
 */
export function whenFree(path: string, change: () => void): void {
  for (let waited = 0; ; waited += PAUSE_MS) {
    try {
      change();
      return;
    } catch (cause) {
      if (!isWindowsPath(path) || !['EPERM', 'EBUSY'].includes(Object(cause).code)) throw cause;
      if (waited >= PATIENCE_MS) {
        const message = `${path} is open in another program, or is read-only.`;
        throw new CarryonError('file-in-use', message, 'Close it there, then try again.', { cause });
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
    }
  }
}

interface System {
  platform: string;
  env: Readonly<Record<string, string | undefined>>;
}

/**
 * What to start for the program called `name`. Given a bare name, Windows looks in the working folder first, and would
 * run a cloned repository's own `git.exe`. So there it is a full path: from the PATH, or else in Windows' own folder,
 * where it may not exist. Only a caller that can run a batch file adds `.cmd` to the `endings`.
 */
export function programPath(
  name: string,
  { platform, env }: System,
  exists: (path: string) => boolean,
  endings = ['.exe'],
): string {
  if (platform !== 'win32' || /[\\/]/.test(name)) return name;
  // In a copy of the environment, such as a worker thread's, a name's case matters.
  const variable = (wanted: string) => Object.entries(env).findLast(([each]) => each.toUpperCase() === wanted)?.[1];
  const folders = (variable('PATH') ?? '').replaceAll('"', '').split(';').filter(isWindowsPath);
  const files = /\.(?:exe|cmd|bat)$/i.test(name) ? [name] : endings.map((ending) => name + ending);
  const found = folders
    .flatMap((folder) => files.map((file) => `${folder.replace(/[\\/]$/, '')}\\${file}`))
    .find(exists);
  return found ?? `${variable('SYSTEMROOT') ?? 'C:\\Windows'}\\System32\\${files[0]}`;
}
