import { setTimeout as sleep } from 'node:timers/promises';
import { type Figure, range, typical } from './figure.ts';
import { CALLS_A_TURN, EVENTS_A_TURN, LiveSession } from './live-session.ts';
import { inScratchFolder, NODE_UNIT, nodeSeconds } from './process.ts';
import { Workplace } from './workplace.ts';

const ROUNDS = 9;
const CALLS = 100;
const TARGET = '0.1 or less';
const EVENTS = 10_000;
/** Long enough for the engine to give back what it does not need. */
const IDLE_MS = 15_000;

/** In new engines, so that the time to compile and warm up counts. */
export function benchCall(): Promise<Figure[]> {
  return inScratchFolder(async (home) => {
    const place = new Workplace(home);
    const [calls, later, turns]: [number[], number[], number[]] = [[], [], []];
    for (const _ of range(ROUNDS)) {
      const first = await new LiveSession(place).start();
      calls.push((await first.cpuSeconds(CALLS, () => first.call())) / nodeSeconds());
      later.push((await first.cpuSeconds(4 * CALLS, () => first.call())) / nodeSeconds());
      await first.close();
      const second = await new LiveSession(place).start();
      turns.push((await second.cpuSeconds(CALLS / CALLS_A_TURN, () => second.turn())) / CALLS_A_TURN / nodeSeconds());
      await second.close();
    }
    return [
      { name: "Engine's CPU for one tool call, the first 100", ...typical(calls), unit: NODE_UNIT, target: TARGET },
      { name: 'The next 400', ...typical(later), unit: NODE_UNIT, target: TARGET },
      {
        name: 'The first 100, each with its share of the prompt and of archiving the turn',
        ...typical(turns),
        unit: NODE_UNIT,
      },
    ];
  });
}

/** The resident memory of one engine, with its store open. */
export function benchMemory(): Promise<Figure[]> {
  return inScratchFolder(async (home) => {
    const session = await new LiveSession(new Workplace(home)).start();
    const idle = async () => sleep(IDLE_MS).then(async () => (await session.usage()).megabytes);
    await session.turn();
    const atFirst = await idle();
    let most = 0;
    const play = async () => {
      for (const _ of range(Math.ceil(EVENTS / 2 / EVENTS_A_TURN))) {
        await session.turn();
        most = Math.max(most, (await session.usage()).megabytes);
      }
      return idle();
    };
    const halfway = await play();
    const atLast = await play();
    await session.close();
    const bounded = { unit: 'MB', target: 'under 120' };
    return [
      { name: 'Idle, after one turn', value: atFirst, ...bounded },
      { name: 'Idle, after 5,000 events', value: halfway, ...bounded },
      { name: 'Idle, after 10,000 events', value: atLast, ...bounded },
      { name: 'The most, while they came without a pause', value: most, unit: 'MB' },
    ];
  });
}
