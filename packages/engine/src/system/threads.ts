import type { MessagePort, Worker } from 'node:worker_threads';

/**
 * By default V8 lets the young generation grow to 48, and the work here is no quicker for that. With no limit on the old
 * one, it lets garbage pile up to four times what is in use.
 */
export const THREAD_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 1024 };

/** birpc's options for calls between threads. */
export const over = (port: MessagePort | Worker) => ({
  post: (data: unknown) => port.postMessage(data),
  on: (listener: (data: unknown) => void) => void port.on('message', listener),
  timeout: -1,
});
