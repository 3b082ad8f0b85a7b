import { type MessagePort, Worker } from 'node:worker_threads';
import { describeError } from '@carryon/core';
import { createBirpc } from 'birpc';
import type { Background } from '../services/events.ts';
import { over, THREAD_LIMITS } from '../system/threads.ts';
import { oneAtATime } from './one-at-a-time.ts';

interface Calls {
  background: Background;
}

/** Runs the background in a worker thread made from `script`, which starts on first use and again if it dies. */
export function backgroundThread(script: URL): Background {
  let running: ReturnType<typeof start> | undefined;

  function start() {
    // Standard output carries the protocol, so the thread must not inherit it.
    const worker = new Worker(script, { stdout: true, resourceLimits: THREAD_LIMITS });
    const calls = createBirpc<Calls>({}, over(worker));
    const stopped = (error: Error) => {
      if (running?.worker === worker) running = undefined;
      calls.$close(error);
    };
    worker.on('error', stopped).on('exit', () => stopped(new Error('The background thread stopped.')));
    return { worker, calls };
  }

  return (host, event) => {
    running ??= start();
    return running.calls.background(host, event);
  };
}

/** The other end of {@link backgroundThread}. It takes events one at a time, in the order that they happened. */
export function answerInThread(port: MessagePort, background: Background): void {
  // Only an error's message crosses between threads, so its remedy goes there too.
  const inTurn = oneAtATime((host, event) =>
    background(host, event).catch((error) => Promise.reject(new Error(describeError(error)))),
  );
  createBirpc<object, Calls>({ background: inTurn }, over(port));
}
