import { CarryonError } from '@carryon/core';

/** About twice the longest line of a transcript that is read. */
const MOST_INPUT_BYTES = 64_000_000;

/** All of a stream. It stops reading, and throws, as soon as there is more than `mostBytes`. */
export async function readWhole(
  input: AsyncIterable<Buffer>,
  mostBytes = MOST_INPUT_BYTES,
  { name = 'The input', remedy = 'Split it.' } = {},
): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  for await (const piece of input) {
    bytes += piece.length;
    if (bytes > mostBytes)
      throw new CarryonError('input-too-large', `${name} is larger than ${mostBytes / 1e6} MB.`, remedy);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
