/** What can be known of a session only by reading all of it. The page draws its first events without waiting for that. */
import { setImmediate as letOthersIn } from 'node:timers/promises';
import type { Session } from '@carryon/core';
import { type Archive, eventPages, findAbandoned } from '@carryon/memory';
import { type Launch, type Subagent, subagentsIn, type Trace } from './subagents.ts';

const MOST_POINTS = 500;
const SESSIONS_KEPT = 8;

/** An event of the main conversation. Its `order` counts only those, and so subagents take no room on the chart. */
export interface Spot {
  position: number;
  order: number;
  at: string;
}

export interface Outline {
  /** How many events the main conversation has. */
  length: number;
  /** The size of its context, at its peak in each of up to 500 parts, and at its end. */
  points: (Spot & { tokens: number })[];
  compactions: Spot[];
  /** Each stands `after` its call, or else after the event of the main conversation at which it began. */
  subagents: (Subagent & { after: number })[];
  /** The first and last positions of each run of events that was taken back. */
  rewound: [number, number][];
  /** The position of each call's result, by the call's id. */
  results: Map<string, number>;
}

/** Keeps the outlines of the sessions that were last opened, each until that session changes. */
export class Outlines {
  readonly #kept = new Map<string, { stamp: string; outline: Promise<Outline> }>();

  of(archive: Archive, { id, events, startedAt, updatedAt }: Session): Promise<Outline> {
    const stamp = [events, startedAt, updatedAt].join();
    const known = this.#kept.get(id);
    const outline = known?.stamp === stamp ? known.outline : readOutline(archive, id);
    outline.catch(() => this.#kept.delete(id));
    this.#kept.delete(id);
    this.#kept.set(id, { stamp, outline });
    for (const old of [...this.#kept.keys()].slice(0, -SESSIONS_KEPT)) this.#kept.delete(old);
    return outline;
  }
}

async function readOutline({ store }: Archive, sessionId: string): Promise<Outline> {
  const main: (Spot & { tokens: number })[] = [];
  const compactions: Spot[] = [];
  const traces: Trace[] = [];
  const launches = new Map<string, Launch>();
  const results = new Map<string, number>();
  const ids: string[] = [];
  let hasRewinds = false;
  for await (const page of eventPages(store, sessionId)) {
    for (const event of page) {
      const { position, at, agent, kind } = event;
      ids[position] = event.id;
      hasRewinds ||= kind === 'rewind';
      if (kind === 'call' && event.action?.type === 'agent') launches.set(event.id, { call: event });
      if (kind === 'result') {
        results.set(event.call, position);
        const launch = launches.get(event.call);
        if (launch) launch.result = event;
      }
      if (agent) {
        const told = kind === 'notice' && event.topic === 'agent' ? event.text : undefined;
        traces.push({ agent, position, at, isCall: kind === 'call', told });
        continue;
      }
      const spot = { position, order: main.length + 1, at };
      main.push({ ...spot, tokens: ('usage' in event && event.usage?.contextTokens) || 0 });
      if (kind === 'compaction') compactions.push(spot);
    }
    await letOthersIn();
  }

  const subagents = subagentsIn(traces, [...launches.values()]).map((each) => ({
    ...each,
    after: each.launchedBy ?? (main.findLast(({ at }) => at <= each.at) ?? main[0])?.position ?? 0,
  }));
  const abandoned = hasRewinds ? (await findAbandoned(store, sessionId)).ids : new Set();
  const rewound = runsOf(ids.flatMap((id, position) => (abandoned.has(id) ? position : [])));
  return { length: main.length, points: peaksOf(main), compactions, subagents, rewound, results };
}

function peaksOf(main: Outline['points']): Outline['points'] {
  const step = Math.ceil(main.length / MOST_POINTS);
  const peaks = new Map<number, Outline['points'][number]>();
  for (const point of main) {
    const part = Math.floor((point.order - 1) / step);
    if (point.tokens > (peaks.get(part)?.tokens ?? 0)) peaks.set(part, point);
  }
  const last = main.findLast(({ tokens }) => tokens > 0);
  return [...new Set([...peaks.values(), ...(last ? [last] : [])])];
}

function runsOf(positions: number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const position of positions) {
    const last = runs.at(-1);
    if (last?.[1] === position - 1) last[1] = position;
    else runs.push([position, position]);
  }
  return runs;
}

/** The subagents that an event lies within, the innermost first. */
export function subagentsAround({ subagents }: Outline, position: number): Outline['subagents'] {
  const around: Outline['subagents'] = [];
  for (let inner = position; ; ) {
    const found = subagents.find(({ positions }) => positions.includes(inner));
    if (!found || around.includes(found)) return around;
    around.push(found);
    inner = found.after;
  }
}
