import { CarryonError } from './error.ts';
import type { ReadableFile } from './lines.ts';

const WITNESS_BYTES = 512;

/**
 * `file`, for a reader that may rely on all its reads being of one text, which can only have grown. After each read
 * it looks whether the end of the one before is still there, and throws `transcript-changed` if it is not.
 */
export function appendOnly(file: ReadableFile): ReadableFile {
  let witness: { position: number; bytes: Uint8Array } | undefined;
  return {
    async read(buffer, offset, length, position) {
      const { bytesRead } = await file.read(buffer, offset, length, position);
      if (witness && !(await holds(file, witness.position, witness.bytes)))
        throw new CarryonError('transcript-changed', 'The transcript was rewritten while it was read.', 'Try again.');
      const start = Math.max(bytesRead - WITNESS_BYTES, 0);
      const bytes = new Uint8Array(buffer.subarray(offset + start, offset + bytesRead));
      if (bytesRead > 0) witness = { position: position + start, bytes };
      return { bytesRead };
    },
  };
}

async function holds(file: ReadableFile, position: number, bytes: Uint8Array): Promise<boolean> {
  const present = new Uint8Array(bytes.length);
  const { bytesRead } = await file.read(present, 0, present.length, position);
  return bytesRead === bytes.length && present.every((byte, index) => byte === bytes[index]);
}
