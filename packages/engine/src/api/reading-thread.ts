import type { MessagePort } from 'node:worker_threads';
import { answerOrders } from '../archive/read-ahead.ts';
import type { CarryonOptions } from './options.ts';
import { Resources } from './resources.ts';

/** What the script of `readingThread` calls. It reads transcripts, and opens neither the store nor the vault. */
export function readInThread(port: MessagePort, options: CarryonOptions): void {
  const resources = new Resources(options);
  answerOrders(
    port,
    resources.harnesses().then(({ harnesses }) => resources.readersOf(harnesses)),
  );
}
