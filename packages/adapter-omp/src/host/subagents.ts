import type { HostEvent } from '@carryon/core/client';
import { subagentsOf } from '../tools.ts';
import type { Conversation } from './conversation.ts';

const BUILT_IN_READERS = ['scout', 'reviewer', 'security-reviewer'];
const HOW_TO_ISOLATE = 'Give each task `isolated: true`, which omp offers once task isolation is on in its settings.';

export function startsOf(tool: string, input: unknown): Extract<HostEvent, { type: 'tool-call' }>['starts'] {
  if (tool !== 'task') return undefined;
  const agents = subagentsOf(input).map(({ name, isolated }) => ({
    name,
    isolated,
    readOnly: BUILT_IN_READERS.includes(name),
  }));
  return { agents, howToIsolate: HOW_TO_ISOLATE };
}

const runningTasks = ({ context }: Conversation) =>
  context.getAsyncJobSnapshot?.()?.running.flatMap(({ id, type }) => (type === 'task' ? id : [])) ?? [];

/** The subagents that have gone into the background since the last look. */
export function newInBackground(conversation: Conversation): string[] {
  const fresh = runningTasks(conversation).filter((id) => !conversation.background.includes(id));
  conversation.background.push(...fresh);
  return fresh;
}

/** omp has no event for a background job's end, so this looks whenever that matters. */
export async function reportEnded(conversation: Conversation): Promise<void> {
  if (conversation.background.length === 0) return;
  const running = runningTasks(conversation);
  const ended = conversation.background.filter((id) => !running.includes(id));
  conversation.background = conversation.background.filter((id) => running.includes(id));
  for (const id of ended) await conversation.dispatch({ type: 'agent-end', session: conversation.session, id });
}
