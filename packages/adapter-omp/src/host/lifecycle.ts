/** A session's start, compactions and end. These fail open. */
import { type HostEvent, textsOf } from '@carryon/core/client';
import { OURS } from '../conventions.ts';
import type { Context, Message, Payload } from './api.ts';
import type { Conversation } from './conversation.ts';
import { shellEnvironment } from './environment.ts';

type Source = Extract<HostEvent, { type: 'start' }>['source'];

const CLEAR_POLL_MS = 500;

/**
 * Tells the engine if omp is in another session than it was. `/clear` fires no event, so this also comes before every
 * prompt and command.
 */
export function followSession(conversation: Conversation, given?: Source): Promise<void> {
  return conversation.inTurn(async () => {
    const { started, parent, context, dispatch } = conversation;
    const session = conversation.presentSession();
    if (parent || (started?.id === session.id && started.transcript === session.transcript)) return;
    const source = given ?? sourceOf(context, started === undefined);
    if (started) await dispatch({ type: 'end', session: started, reason: source === 'clear' ? 'clear' : 'exit' });
    conversation.started = session;
    conversation.pending = textsOf(await dispatch({ type: 'start', session, source }), 'inject');
    tellShell(conversation);
  });
}

function sourceOf({ sessionManager }: Context, isFirst: boolean): Source {
  const last = sessionManager.getBranch().findLast(({ type }) => type === 'message' || type === 'reset_boundary');
  if (last?.type !== 'message') return isFirst ? 'new' : 'clear';
  const header = sessionManager.getHeader();
  return header?.parentSession && last.timestamp < header.timestamp ? 'fork' : 'resume';
}

/** So that the commands which a baton names work in the agent's shell, and know which session runs them. */
function tellShell({ api, shared, session }: Conversation): void {
  const env = shellEnvironment(api) ?? {};
  env.PATH = shared.runtime.withLauncher(env.PATH);
  env.CARRYON_SESSION_ID = session.id;
  // Inherited if omp was started from another harness's session, which would then be taken for this one.
  if (env.CLAUDE_CODE_SESSION_ID) env.CLAUDE_CODE_SESSION_ID = '';
}

/** Has the handoff written, and the gauge emptied, without waiting for the next prompt. */
export function watchForClear(conversation: Conversation): void {
  const { context, parent } = conversation;
  if (parent || !context.hasUI) return;
  context.setInterval(
    () => context.sessionManager.getLeafEntry()?.type === 'reset_boundary' && followSession(conversation),
    CLEAR_POLL_MS,
  );
}

async function batonAfterCompaction({ dispatch, session, parent }: Conversation): Promise<string[]> {
  return parent ? [] : textsOf(await dispatch({ type: 'start', session, source: 'compaction' }), 'inject');
}

/** omp may go on with the turn at once, and takes no message then. So the baton is saved, for {@link withBaton}. */
export function onCompacted(conversation: Conversation): Promise<void> {
  return conversation.inTurn(async () => {
    const text = (await batonAfterCompaction(conversation)).join('\n\n');
    if (text) conversation.api.appendEntry(OURS, text);
  });
}

/** `shake` drops heavy results in place. It leaves no summary, and fires no `session_compact`. */
export async function onShaken(conversation: Conversation, end: Payload<'auto_compaction_end'>): Promise<void> {
  if (end.action !== 'shake' || end.aborted || end.skipped || end.errorMessage) return;
  await conversation.inTurn(async () => void conversation.pending.push(...(await batonAfterCompaction(conversation))));
}

/** `messages` with the last compaction's baton just after its summary, where it stays until the next one. */
export function withBaton({ sessionManager }: Context, messages: Message[]): Message[] {
  const summary = messages.findIndex(({ role }) => role === 'compactionSummary');
  if (summary < 0) return messages;
  const entry = sessionManager
    .getBranch()
    .findLast(({ type, customType }) => type === 'compaction' || (type === 'custom' && customType === OURS));
  if (typeof entry?.data !== 'string') return messages;
  const timestamp = Date.parse(entry.timestamp);
  const baton = {
    role: 'custom',
    customType: OURS,
    content: entry.data,
    display: false,
    attribution: 'agent',
    timestamp,
  };
  return messages.toSpliced(summary + 1, 0, baton);
}

export async function onShutdown(conversation: Conversation): Promise<void> {
  const { parent, started, dispatch } = conversation;
  if (!parent && started) await dispatch({ type: 'end', session: started, reason: 'exit' });
}
