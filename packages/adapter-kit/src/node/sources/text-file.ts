import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { type Duplex, pipeline } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { appendOnly, type ReadableFile, readLines } from '@carryon/core';

/** Readers look a little way back. Going further means decompressing from the start again. */
const KEPT_BYTES = 2 << 20;
/** The program gets a turn before a read of this size, and so before the work on it. */
const LONG_READ_BYTES = 1 << 18;

/** A transcript's text, whether or not it is stored compressed. */
export interface TextFile extends ReadableFile {
  /** Infinite if it is compressed, as only reading it all would tell. */
  size: number;
  close(): Promise<void>;
}

export async function openText(path: string, decompress?: () => Duplex): Promise<TextFile> {
  if (decompress) return decompressed(path, decompress);
  const { size } = statSync(path);
  const descriptor = openSync(path, 'r');
  // Handing a read to Node's thread pool costs more than most of these reads do.
  const read: ReadableFile['read'] = async (buffer, offset, length, position) => {
    if (length >= LONG_READ_BYTES) await setImmediate();
    return { bytesRead: readSync(descriptor, buffer, offset, length, position) };
  };
  return { ...appendOnly({ read }), size, close: async () => closeSync(descriptor) };
}

/** The lines of a file, trimmed. One that is too long to hold is given as empty. */
export async function* linesIn(path: string, decompress?: () => Duplex): AsyncGenerator<string> {
  const file = await openText(path, decompress);
  try {
    yield* linesBefore(file, file.size);
  } finally {
    await file.close();
  }
}

export async function* linesBefore(file: ReadableFile, offset: number): AsyncGenerator<string> {
  for await (const lines of readLines(file, 0, offset)) for (const { text = '' } of lines) yield text.trim();
}

function decompressed(path: string, decompress: () => Duplex): TextFile {
  // An error in either stream is thrown by the next read.
  const begin = () => ({
    pieces: pipeline(createReadStream(path), decompress(), () => {})[Symbol.asyncIterator](),
    held: [] as Buffer[],
    start: 0,
    end: 0,
  });
  let stream = begin();
  const close = async () => void (await stream.pieces.return?.());

  async function advance(from: number, to: number): Promise<void> {
    while (stream.end < to) {
      // With `path`, it counts as a fault of this one transcript, and the others are still read.
      const { done, value } = await stream.pieces
        .next()
        .catch((error) => Promise.reject(Object.assign(error, { path })));
      if (done) return;
      stream.held.push(value);
      stream.end += value.length;
      while (stream.start + (stream.held[0]?.length ?? Infinity) < from - KEPT_BYTES)
        stream.start += stream.held.shift()?.length ?? 0;
    }
  }

  return {
    size: Infinity,
    close,
    async read(buffer, offset, length, position) {
      if (position < stream.start) {
        await close();
        stream = begin();
      }
      await advance(position, position + length);
      const bytes = Buffer.concat(stream.held).subarray(position - stream.start, position - stream.start + length);
      buffer.set(bytes, offset);
      return { bytesRead: bytes.length };
    },
  };
}
