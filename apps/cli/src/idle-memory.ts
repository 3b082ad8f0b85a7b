import { getHeapStatistics } from 'node:v8';

const CHECK_MS = 5000;
/** The share of that time for which a thread may have been at work, and still count as idle. */
const IDLE_SHARE = 0.01;
const GROWTH_BYTES = 6e6;

const heapBytes = () => getHeapStatistics().total_physical_size;

/**
 * Gives this thread's unused memory back to the system whenever it is idle and its heap has grown. V8 would keep what
 * the busiest moment needed, in an engine for every open session. Only the inspector can ask that of it without a flag,
 * and a session of one's own opens no port.
 */
export function shrinkWhenIdle(): void {
  let settled = heapBytes();
  let since = performance.eventLoopUtilization();
  const check = async () => {
    const { utilization } = performance.eventLoopUtilization(since);
    since = performance.eventLoopUtilization();
    if (utilization > IDLE_SHARE || heapBytes() < settled + GROWTH_BYTES) return;
    const session = new (await import('node:inspector/promises')).Session();
    session.connect();
    await session.post('HeapProfiler.collectGarbage').finally(() => session.disconnect());
    settled = heapBytes();
  };
  // Node can be built without an inspector.
  setInterval(() => check().catch(() => {}), CHECK_MS).unref();
}
