import { CarryonError } from '@carryon/core';

/** For one message or one line of an export: about twice the longest line of a transcript that is read. */
export const MOST_MESSAGE_BYTES = 64_000_000;

/** How much is kept of a line that is too long, by which to tell what it was. */
const START_BYTES = 200;

export function tooLarge(name: string, mostBytes: number, remedy: string): CarryonError {
  return new CarryonError('input-too-large', `${name} is larger than ${mostBytes / 1e6} MB.`, remedy);
}

/**
 * The lines of a stream. Of one that is too long, only the start is given, as soon as that is known. Node's readline
 * has no limit, and in later versions also ends a line at U+2028, which JSON leaves as it is.
 */
export async function* linesOf(
  input: AsyncIterable<Buffer>,
  mostBytes = MOST_MESSAGE_BYTES,
): AsyncGenerator<{ text: string; isTooLong: boolean }> {
  let pieces: Buffer[] | undefined = [];
  let bytes = 0;
  for await (const data of input) {
    for (let from = 0; from < data.length; ) {
      const end = data.indexOf(10, from);
      const piece = data.subarray(from, end < 0 ? undefined : end);
      pieces?.push(piece);
      bytes += piece.length;
      if (pieces && bytes > mostBytes) {
        yield { text: Buffer.concat(pieces, Math.min(bytes, START_BYTES)).toString(), isTooLong: true };
        pieces = undefined;
      }
      if (end < 0) break;
      if (pieces) yield { text: Buffer.concat(pieces).toString(), isTooLong: false };
      [pieces, bytes, from] = [[], 0, end + 1];
    }
  }
  if (pieces && bytes > 0) yield { text: Buffer.concat(pieces).toString(), isTooLong: false };
}
