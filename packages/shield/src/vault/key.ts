import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { VaultError } from './error.ts';
import { readHeader } from './log.ts';

const FORMAT = 'carryon-vault';
const VERSION = '1';

/** An independent key for one purpose. */
export function deriveKey(master: Buffer, purpose: string): Buffer {
  return createHmac('sha256', master).update(purpose).digest();
}

/** Creates a private file with all its content at once. If it exists, or another process wins the race, that stays. */
function createOnce(path: string, content: () => string): void {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}.tmp`;
  writeFileSync(draft, content(), { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}

/** Returns the key of the log, creating both when there is no log yet. The log's first line identifies its key. */
export function unlock(keyPath: string, logPath: string): Buffer {
  const remedy =
    `Restore ${keyPath} from a backup. To start afresh, move it and ${logPath} away; ` +
    'placeholders made so far can then no longer be restored.';

  // The key is always created first, so a log without one means that it was lost.
  if (!existsSync(logPath)) createOnce(keyPath, () => `${randomBytes(32).toString('hex')}\n`);
  if (!existsSync(keyPath)) throw new VaultError('key-missing', `The vault's key ${keyPath} is missing.`, remedy);
  const encoded = readFileSync(keyPath, 'utf8').trim();
  if (!/^[0-9a-f]{64}$/.test(encoded)) throw new VaultError('key-invalid', `${keyPath} is not a vault key.`, remedy);

  const key = Buffer.from(encoded, 'hex');
  const fingerprint = deriveKey(key, 'fingerprint').toString('hex');
  createOnce(logPath, () => `${FORMAT} ${VERSION} ${fingerprint}\n`);
  const [format, version, expected] = readHeader(logPath).split(' ');
  if (format !== FORMAT || version !== VERSION) {
    const message = `${logPath} is not in a format that this version can read.`;
    throw new VaultError('unsupported-version', message, 'Upgrade carryon, or move the file away to start afresh.');
  }
  if (expected !== fingerprint) {
    throw new VaultError('key-mismatch', `${keyPath} is not the key that the vault was made with.`, remedy);
  }
  return key;
}
