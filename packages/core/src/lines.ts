const READ_BYTES = 1 << 20;
/** Many callers want only the first few lines. */
const FIRST_READ_BYTES = 1 << 14;
/** Real lines reach a few megabytes. A longer one is dropped as it streams by, which bounds memory. */
const MAX_LINE_BYTES = 32 << 20;

const decoder = new TextDecoder();

/** The part of Node's `FileHandle` that is needed here. */
export interface ReadableFile {
  read(buffer: Uint8Array, offset: number, length: number, position: number): Promise<{ bytesRead: number }>;
}

export interface Line {
  /** Undefined if the line is too long to hold. */
  text: string | undefined;
  /** The offset just past the line and its newline. */
  end: number;
  /** False for a last line with no newline, which may still be being written. */
  complete: boolean;
}

/** The lines from byte `start` on, a read at a time. Node's readline will not do, as it gives no byte offsets. */
export async function* readLines(file: ReadableFile, start: number, size: number): AsyncGenerator<Line[]> {
  const buffer = new Uint8Array(Math.max(Math.min(READ_BYTES, size - start), 0));
  let pieces: Uint8Array[] = [];
  let lineStart = start;
  let offset = start;

  function finish(last: Uint8Array, end: number, complete: boolean): Line {
    const fits = end - lineStart <= MAX_LINE_BYTES;
    const text = fits ? decoder.decode(pieces.length > 0 ? joined([...pieces, last]) : last) : undefined;
    pieces = [];
    lineStart = end;
    return { text, end, complete };
  }

  while (offset < size) {
    const length = Math.min(offset === start ? FIRST_READ_BYTES : buffer.length, size - offset);
    const { bytesRead } = await file.read(buffer, 0, length, offset);
    if (bytesRead === 0) break;
    const data = buffer.subarray(0, bytesRead);
    const lines: Line[] = [];
    let from = 0;
    for (let at = data.indexOf(10); at >= 0; at = data.indexOf(10, from)) {
      lines.push(finish(data.subarray(from, at), offset + at + 1, true));
      from = at + 1;
    }
    offset += bytesRead;
    if (from < bytesRead && offset - lineStart <= MAX_LINE_BYTES) pieces.push(data.slice(from));
    yield lines;
  }
  if (lineStart < offset) yield [finish(new Uint8Array(), offset, false)];
}

function joined(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
