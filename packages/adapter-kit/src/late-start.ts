import type { Effect, HookNotes, HostEvent, HostEventOf, SessionEvent } from '@carryon/core';
import { effectOf } from '@carryon/core/client';

type Source = HostEventOf<'start'>['source'];

const noteFor = (session: string) => `start ${session}`;

/**
 * Puts off a `start` that has no hook, or one whose text the harness would lose. It is sent with the session's next prompt,
 * command or tool result that goes to the model, and its effects join that event's.
 */
export function oweStart(notes: HookNotes, session: string, source: Source): void {
  notes.set(noteFor(session), source);
}

/** The effects of an event, after those of the start that its session is owed, if they can reach the model now. */
export async function withOwedStart(
  event: SessionEvent,
  engine: { dispatch(event: HostEvent): Promise<Effect[]> },
  notes: HookNotes,
): Promise<Effect[]> {
  const { type, session } = event;
  const note = noteFor(session.id);
  if (type === 'end') notes.take(note);
  const canCarry = type === 'prompt' || type === 'command' || (type === 'tool-result' && !event.agent);
  if (!canCarry || !notes.get(note)) return engine.dispatch(event);

  async function start(): Promise<Effect[]> {
    const source = notes.take(note) as Source | undefined;
    return source ? engine.dispatch({ type: 'start', session, source }) : [];
  }

  // A prompt should follow the start, but a baton would be lost with one that is then refused or answered.
  const screened = type === 'prompt' ? await engine.dispatch({ type: 'content', source: type, value: event.text }) : [];
  if (type !== 'command' && !effectOf(screened, 'rewrite'))
    return [...(await start()), ...(await engine.dispatch(event))];
  const effects = await engine.dispatch(event);
  return effectOf(effects, 'reply') || effectOf(effects, 'deny') ? effects : [...(await start()), ...effects];
}
