import { isDeepStrictEqual } from 'node:util';
import type { Event, EventOf, Outcome, Store } from '@carryon/core';
import type { Mask } from '../archive.ts';

/** A tool call, as far as it says what its result shows. */
export type ScreenedCall = Pick<EventOf<'call'>, 'tool' | 'input' | 'action'>;

/**
 * Hides what only a tool call gives away, such as the values in a secret file that it reads or writes. Each method
 * returns what it was given if there is nothing to hide, and changes nothing a second time.
 */
export interface CallScreen {
  call<Call extends ScreenedCall>(call: Call): Call;
  result(call: ScreenedCall & { outcome: Outcome }, text: string): string;
}

/** Everything that is hidden in one place. */
export interface Masking {
  mask: Mask;
  screen?: CallScreen;
}

/** A function that screens any of `events`. A result's call is looked up if it is not among them. */
export async function screenerFor(store: Pick<Store, 'findEvents'>, events: Event[], screen: CallScreen | undefined) {
  const calls = new Map(events.flatMap((event) => (event.kind === 'call' ? [[event.id, event]] : [])));
  for (const event of screen ? events : []) {
    if (event.kind !== 'result' || !event.call || calls.has(event.call)) continue;
    const [call] = await store.findEvents(event.call, 1);
    if (call?.id === event.call && call.kind === 'call') calls.set(call.id, call);
  }
  return <T extends Event>(event: T): T => {
    if (screen && event.kind === 'call') return screen.call(event as T & ScreenedCall);
    if (!screen || event.kind !== 'result') return event;
    // Screened first, since a result may repeat what its call wrote.
    const call = calls.get(event.call);
    const { tool = '', input, action }: Partial<ScreenedCall> = call ? screen.call(call) : { tool: event.tool };
    const source = { tool, input, action, outcome: event.outcome };
    const text = screen.result(source, event.text);
    const jobs = event.jobs?.map((job) => (job.output ? { ...job, output: screen.result(source, job.output) } : job));
    if (text === event.text && isDeepStrictEqual(jobs, event.jobs)) return event;
    return { ...event, text, ...(jobs && { jobs }) };
  };
}

/** Whether screening hid something that `mask` alone does not find, and so would not find in an excerpt either. */
export function hidesMore(event: Event, screened: Event, mask: Mask): boolean {
  return screened !== event && !isDeepStrictEqual(mask(screened), mask(event));
}

/** Whether {@link hidesMore} holds for any of `events`. */
export async function needScreening(store: Pick<Store, 'findEvents'>, events: Event[], { mask, screen }: Masking) {
  const screened = await screenerFor(store, events, screen);
  return events.some((event) => hidesMore(event, screened(event), mask));
}
