/** A second thread reads and parses transcripts, while the first masks and stores what it was given before. */
import { type MessagePort, Worker } from 'node:worker_threads';
import type { Chunk, TranscriptReader } from '@carryon/core';
import { createBirpc } from 'birpc';
import { over, THREAD_LIMITS } from '../system/threads.ts';

/** A delivery is full with this many bytes of transcript. With the next, it bounds memory. */
const DELIVERY_BYTES = 1 << 20;
const DELIVERIES_AHEAD = 2;
/** V8 collects a small heap sooner. If a transcript needs more, the thread ends, and the rest is read without it. */
const LIMITS = { ...THREAD_LIMITS, maxOldGenerationSizeMb: 256 };

/** A transcript, and the index of its reader among the engine's. */
type Order = [path: string, reader: number];
/** A transcript's next chunk. With none, that transcript has been read to its end, or has failed. */
type Piece = { path: string; chunk?: Chunk; hasFailed?: boolean };

interface Calls {
  order(orders: Order[]): void;
  /** Undefined when all have been read. */
  deliver(): Promise<Piece[] | undefined>;
}

export class ReadAhead {
  readonly #worker: Worker;
  readonly #calls;
  /** The paths whose turn has not come yet. */
  readonly #ordered = new Set<string>();
  readonly #pieces = this.#receive();

  /** `script` must call {@link answerOrders}, with the same readers, if its `workerData` is `read-ahead`. */
  constructor(
    script: URL,
    private readonly readers: readonly TranscriptReader[],
  ) {
    this.#worker = new Worker(script, { workerData: 'read-ahead', resourceLimits: LIMITS });
    this.#calls = createBirpc<Calls>({}, over(this.#worker));
    const stopped = () => this.#calls.$close();
    this.#worker.on('error', stopped).on('exit', stopped);
  }

  /** Has these read from their starts. Call it once, and then ask for them in the same order. */
  order(transcripts: { path: string; reader: TranscriptReader }[]): void {
    for (const { path } of transcripts) this.#ordered.add(path);
    const orders = transcripts.map(({ path, reader }): Order => [path, this.readers.indexOf(reader)]);
    this.#calls.order(orders).catch(() => {});
  }

  /** `reader`, but it takes from the thread what that has read. */
  serving(reader: TranscriptReader): Pick<TranscriptReader, 'harness' | 'holdsManySessions' | 'read'> {
    return {
      harness: reader.harness,
      holdsManySessions: reader.holdsManySessions,
      read: (path, cursor) =>
        this.#ordered.delete(path) && cursor === undefined ? this.#read(reader, path) : reader.read(path, cursor),
    };
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }

  /** Whatever the thread could not read is read here, so that a fault is thrown as it would be without one. */
  async *#read(reader: TranscriptReader, path: string): AsyncGenerator<Chunk> {
    let cursor: unknown;
    for (let piece = await this.#next(); piece; piece = await this.#next()) {
      if (piece.path !== path) continue;
      if (piece.hasFailed) break;
      if (!piece.chunk) return;
      cursor = piece.chunk.cursor;
      yield piece.chunk;
    }
    yield* reader.read(path, cursor);
  }

  async #next(): Promise<Piece | undefined> {
    return (await this.#pieces.next()).value;
  }

  async *#receive(): AsyncGenerator<Piece, undefined> {
    const ask = () => this.#calls.deliver().catch(() => undefined);
    const asked = Array.from({ length: DELIVERIES_AHEAD }, ask);
    for (let pieces = await asked.shift(); pieces; pieces = await asked.shift()) {
      asked.push(ask());
      yield* pieces;
    }
  }
}

/** The other end of {@link ReadAhead}. */
export function answerOrders(port: MessagePort, readers: Promise<readonly TranscriptReader[]>): void {
  let deliveries: AsyncGenerator<Piece[], undefined> | undefined;
  const calls: Calls = {
    order(orders) {
      deliveries = deliveriesOf(orders, readers);
    },
    deliver: async () => (await deliveries?.next())?.value,
  };
  createBirpc<object, Calls>(calls, over(port));
}

async function* deliveriesOf(
  orders: Order[],
  loading: Promise<readonly TranscriptReader[]>,
): AsyncGenerator<Piece[], undefined> {
  const readers = await loading;
  let pieces: Piece[] = [];
  let bytes = 0;
  for (const [path, index] of orders) {
    try {
      let offset = 0;
      for await (const chunk of (readers[index] as TranscriptReader).read(path, undefined)) {
        pieces.push({ path, chunk });
        // A compressed file or a database may count no progress from one chunk to the next.
        bytes += chunk.bytesRead > offset ? chunk.bytesRead - offset : DELIVERY_BYTES;
        offset = chunk.bytesRead;
        if (bytes < DELIVERY_BYTES) continue;
        yield pieces;
        [pieces, bytes] = [[], 0];
      }
      pieces.push({ path });
    } catch {
      pieces.push({ path, hasFailed: true });
    }
  }
  yield pieces;
}
