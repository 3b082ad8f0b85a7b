/**
 * Which call started which subagent. No harness's transcript says so in the same way, and a subagent's events are
 * stored as they are read, often after the whole of the main conversation. So it goes by what the subagent was told.
 */
import type { EventOf, StoredEvent } from '@carryon/core';
import * as z from 'zod';
import { stringsIn } from './turns.ts';

/** A call that starts subagents. */
export interface Launch {
  call: StoredEvent & EventOf<'call'>;
  result?: StoredEvent & EventOf<'result'>;
}

/** What is kept of a subagent's event while a session is read. */
export interface Trace {
  agent: string;
  position: number;
  at: string;
  isCall: boolean;
  /** If it is a message to the subagent. */
  told?: string;
}

/** One subagent's work on one task. Its texts are as stored. */
export interface Subagent {
  /** The position of its first event, which names it. */
  key: number;
  name: string;
  task: string;
  at: string;
  positions: number[];
  calls: number;
  /** The position of the call that started it, if one did. */
  launchedBy?: number;
}

/** Shorter words, such as a model's name, may stand in any message. */
const TELLING_LENGTH = 8;
/** A subagent's file and its parent's are stamped by different writers. */
const CLOCK_SLACK_MS = 2000;

/** A call may give its subagent a name, beside saying what kind it is. */
const Named = z.object({ name: z.string() });

export function subagentsIn(traces: Trace[], launches: Launch[]): Subagent[] {
  const words = new Map(launches.map((launch) => [launch, stringsIn(launch.call.input).map((text) => text.trim())]));
  const orders = new Set([...words.values()].flat());
  const threads: [Trace, ...Trace[]][] = [];
  const open = new Map<string, Trace[]>();
  for (const trace of traces) {
    // Early versions of Claude Code give all subagents one name, and later ones can call on a subagent again.
    const thread = trace.told !== undefined && orders.has(trace.told.trim()) ? undefined : open.get(trace.agent);
    if (thread) thread.push(trace);
    else {
      const begun: [Trace] = [trace];
      threads.push(begun);
      open.set(trace.agent, begun);
    }
  }

  const taken = new Set<Launch>();
  return threads
    .sort(([a], [b]) => a.at.localeCompare(b.at))
    .map((thread) => {
      const [{ agent, at, position: key }] = thread;
      const told = thread.find((trace) => trace.told !== undefined)?.told ?? '';
      const fits = launches
        .filter(({ call }) => call.agent !== agent && Date.parse(call.at) <= Date.parse(at) + CLOCK_SLACK_MS)
        .map((launch) => ({ launch, ...fitOf(launch, words.get(launch) ?? [], { agent, at, told }) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score || Number(taken.has(a.launch)) - Number(taken.has(b.launch)));
      const [best] = fits;
      if (best) taken.add(best.launch);
      const calls = thread.filter(({ isCall }) => isCall).length;
      const facts = { key, at, calls, positions: thread.map(({ position }) => position) };
      return best
        ? { ...facts, name: best.name, task: best.task, launchedBy: best.launch.call.position }
        : { ...facts, name: agent, task: told };
    });
}

/** How surely `launch` started a subagent, and what that is then called. */
function fitOf(
  { call, result }: Launch,
  words: string[],
  { agent, at, told }: Record<'agent' | 'at' | 'told', string>,
) {
  const { name = agent, task = '' } = call.action?.type === 'agent' ? call.action : {};
  const passedOn = words.filter((text) => text.length >= TELLING_LENGTH && text !== name && told.includes(text));
  const isNamed = words.includes(agent);
  const isReported = result?.jobs?.some(({ key }) => key === agent) || result?.text.includes(agent);
  const wasWaiting = result !== undefined && result.at >= at;
  const score = passedOn.join('').length + (isNamed || isReported ? 100 : 0) + (wasWaiting ? 1 : 0);
  const given = Named.safeParse(call.input).data?.name;
  // One call may start several, each with its own name and a part of the task.
  return {
    score,
    name: isNamed ? agent : given || name || agent,
    task: passedOn.find((text) => task.includes(text)) ?? task,
  };
}
