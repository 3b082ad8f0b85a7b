import type { StoredEvent } from '@carryon/core';
import { judgeRun, type Verdict } from '@carryon/core/internal';
import type { GuardedStore, Mask } from '../archive.ts';

export type Stored<Kind extends StoredEvent['kind']> = Extract<StoredEvent, { kind: Kind }>;

/** Calls made together have their results within this many events. */
const RESULT_REACH = 30;

/** A call with its result. */
export interface Step {
  call: Stored<'call'>;
  result: Stored<'result'>;
  /** The last thing that its agent had said in that turn. */
  said?: Stored<'reply'>;
  /** Set if it ran a command to its end. */
  run?: Verdict & { command: string };
}

/**
 * The steps among a session's events, in the order that they ended, and the rewinds between them. Runs that failed pass
 * `mask` before their output is taken apart, since a secret that is cut is no longer recognised.
 */
export async function* stepsIn(
  pages: AsyncIterable<StoredEvent[]> | StoredEvent[][],
  mask: Mask,
): AsyncGenerator<Step | Stored<'rewind'>> {
  const open = new Map<string, Pick<Step, 'call' | 'said'>>();
  const lastSaid = new Map<string | undefined, Stored<'reply'>>();
  let isStashed = false;
  for await (const page of pages) {
    for (const event of page) {
      if (event.kind === 'prompt' || (event.kind === 'call' && event.action?.type === 'edit')) isStashed = false;
      if (event.kind === 'rewind') yield event;
      else if (event.kind === 'prompt') lastSaid.delete(event.agent);
      else if (event.kind === 'reply') lastSaid.set(event.agent, event);
      else if (event.kind === 'call') open.set(event.id, { call: event, said: lastSaid.get(event.agent) });
      else if (event.kind === 'result') {
        const begun = open.get(event.call);
        if (!begun) continue;
        open.delete(event.call);
        const run = runOf(begun.call, event, isStashed);
        yield { ...begun, result: event, run: run?.culprit ? runOf(mask(begun.call), mask(event), isStashed) : run };
        isStashed = run?.isStashed ?? isStashed;
      }
    }
  }
}

export function runOf(
  { action }: Stored<'call'>,
  { outcome, text, jobs }: Stored<'result'>,
  wasStashed = false,
): Step['run'] {
  if (action?.type !== 'command' || jobs?.some(({ status }) => status === 'running')) return undefined;
  return { ...judgeRun(action.command, outcome, text, wasStashed), command: action.command };
}

export async function resultOf(store: GuardedStore, { id, sessionId, position }: StoredEvent) {
  const within = async (reach: number) =>
    (await store.events(sessionId, { after: position, before: position + reach, kind: 'result', limit: reach })).find(
      (event): event is Stored<'result'> => event.kind === 'result' && event.call === id,
    );
  // Most follow their call at once, and the results after them may be long.
  return (await within(2)) ?? within(RESULT_REACH);
}

/** Whether a call failed or was refused. One whose result was never recorded may well have taken effect. */
export async function cameToNothing(store: GuardedStore, call: StoredEvent): Promise<boolean> {
  const { outcome = 'ok' } = (await resultOf(store, call)) ?? {};
  return outcome !== 'ok';
}

export function latestFirst(a: StoredEvent, b: StoredEvent): number {
  // `localeCompare` would load a collator, which takes a quarter as long as starting Node.
  return Number(b.at > a.at) - Number(b.at < a.at) || b.position - a.position;
}
