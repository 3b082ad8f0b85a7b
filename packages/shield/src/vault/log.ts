import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { closeSync, constants, fdatasyncSync, openSync, readSync, statSync, writeSync } from 'node:fs';

const CIPHER = 'aes-256-gcm';
const NONCE_LENGTH = 12;
const TAG_LENGTH = 16;

function withFile<T>(path: string, flags: number, use: (descriptor: number) => T): T {
  const descriptor = openSync(path, flags);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function readRange(path: string, position: number, length: number): string {
  const buffer = Buffer.allocUnsafe(length);
  const read = withFile(path, constants.O_RDONLY, (file) => readSync(file, buffer, 0, length, position));
  return buffer.toString('latin1', 0, read);
}

export function readHeader(path: string): string {
  return readRange(path, 0, 256).split('\n', 1).join();
}

/**
 * A file of encrypted records, one a line, that is only ever appended to. Each record is one write in append mode,
 * so processes need no lock, and a killed one leaves none behind. A line of `#` and a tag may go before a record, so
 * that a reader can pass over those that it has no use for.
 */
export class EncryptedLog {
  readonly #path: string;
  readonly #key: Buffer;
  #position = 0;
  /** The records that have been read and not yet decrypted, by their tags. Those with none come under ''. */
  readonly #sealed = new Map<string, string[]>();

  constructor(path: string, key: Buffer) {
    this.#path = path;
    this.#key = key;
  }

  /** Returns once the record is on disk. */
  append(record: string, tag: string): void {
    const nonce = randomBytes(NONCE_LENGTH);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const sealed = Buffer.concat([nonce, cipher.update(record, 'utf8'), cipher.final(), cipher.getAuthTag()]);
    // The leading line break parts this record from a torn one before it.
    const line = `\n#${tag}\n${sealed.toString('base64')}\n`;
    withFile(this.#path, constants.O_WRONLY | constants.O_APPEND, (file) => {
      if (writeSync(file, line) < line.length) throw new Error(`Could not write a whole record to ${this.#path}.`);
      fdatasyncSync(file);
    });
  }

  /** The records with that tag or with none, or else all, that have not been given yet. If none, it costs one `stat`. */
  readNew(tag?: string): string[] {
    this.#readLines();
    const tags = tag === undefined ? [...this.#sealed.keys()] : ['', tag];
    const lines = tags.flatMap((each) => this.#sealed.get(each) ?? []);
    for (const each of tags) this.#sealed.delete(each);
    return lines.flatMap((line) => this.#open(line) ?? []);
  }

  #readLines(): void {
    const length = statSync(this.#path).size - this.#position;
    if (length <= 0) return;
    const text = readRange(this.#path, this.#position, length);
    const complete = text.slice(0, text.lastIndexOf('\n') + 1);
    this.#position += complete.length;
    let tag = '';
    for (const line of complete.split('\n')) {
      const isTag = line.startsWith('#');
      if (line && !isTag) (this.#sealed.get(tag) ?? this.#sealed.set(tag, []).get(tag))?.push(line);
      tag = isTag ? line.slice(1) : '';
    }
  }

  /** A line that fails authentication is the header, a torn record or damage, and is passed over. */
  #open(line: string): string | undefined {
    const sealed = Buffer.from(line, 'base64');
    if (sealed.length <= NONCE_LENGTH + TAG_LENGTH) return undefined;
    const decipher = createDecipheriv(CIPHER, this.#key, sealed.subarray(0, NONCE_LENGTH));
    decipher.setAuthTag(sealed.subarray(-TAG_LENGTH));
    const plain = decipher.update(sealed.subarray(NONCE_LENGTH, -TAG_LENGTH));
    try {
      decipher.final();
    } catch {
      return undefined;
    }
    return plain.toString('utf8');
  }
}
