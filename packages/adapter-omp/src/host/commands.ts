import type { Command } from '@carryon/adapter-kit/host';
import { effectOf, rewritten, textsOf } from '@carryon/core/client';
import type { CommandContext } from './api.ts';
import { contextReport } from './context-report.ts';
import type { Conversation } from './conversation.ts';
import { followSession } from './lifecycle.ts';

const POLL_MS = 50;
/** Longer than omp is idle between two turns. A turn that never began has no end to wait for. */
const GIVE_UP_MS = 60_000;

/** Runs `/carryon:NAME`. The engine answers most by itself. For the rest, the model is given their instructions. */
export async function runCommand(
  conversation: Conversation,
  { name, instructions }: Pick<Command, 'name'> & Partial<Command>,
  typed = '',
): Promise<void> {
  const { dispatch } = conversation;
  await followSession(conversation);
  const start = `/carryon:${name} `;
  const typing = await dispatch({ type: 'typing', text: start + typed });
  const denial = effectOf(typing, 'deny');
  if (denial) return conversation.tell(denial.reason, 'warning');

  const args = rewritten(start + typed, typing)
    .slice(start.length)
    .trim();
  const { session } = conversation;
  const effects = await dispatch({ type: 'command', session, name, args, context: contextReport(conversation) });
  conversation.pending.push(...textsOf(effects, 'inject'));
  const relay = effectOf(effects, 'relay');
  const reply = effectOf(effects, 'reply');
  if (relay) return clearAndGoOn(conversation, relay.prompt);
  if (reply) return conversation.tell(reply.text, 'info');
  if (!instructions) return;
  conversation.pending.push(instructions.replaceAll('$ARGUMENTS', () => args));
  await send(conversation, (start + args).trim(), 'user');
  if (!conversation.context.hasUI) await turnsAreOver(conversation);
}

/** With nobody at the prompt, omp exits as soon as a command returns. */
async function turnsAreOver(conversation: Conversation): Promise<void> {
  const { context } = conversation;
  conversation.isSettled = false;
  for (let idleMs = 0; !conversation.isSettled && idleMs < GIVE_UP_MS; idleMs += POLL_MS) {
    await conversation.sleep(POLL_MS);
    if (!context.isIdle() || effectOf(conversation.afterTurn ?? [], 'wait')) idleMs = 0;
  }
}

export async function clearAndGoOn(conversation: Conversation, prompt: string): Promise<void> {
  try {
    const context = commandContext(conversation);
    await context.waitForIdle();
    const { cancelled } = await context.newSession({ parentSession: context.sessionManager.getSessionFile() });
    if (cancelled) throw new Error('another extension refused a new session');
    await send(conversation, prompt, 'agent');
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    conversation.tell(
      `carryon: No fresh context could be started (${cause}). Your work is saved, and /new carries it over.`,
      'warning',
    );
  }
}

/** Only a command is handed a context that can start a session. For a key or a turn's end, omp's SDK makes one. */
function commandContext(conversation: Conversation): CommandContext {
  if ('newSession' in conversation.context) return conversation.context as CommandContext;
  const runner = conversation.agentSession()?.extensionRunner;
  if (!runner) throw new Error('this version of omp lets only a command start a session');
  return runner.createCommandContext();
}

export async function send(conversation: Conversation, text: string, attribution: 'user' | 'agent'): Promise<void> {
  const { api, context } = conversation;
  conversation.ownPrompt = text;
  api.sendUserMessage(text, { attribution, ...(!context.isIdle() && { deliverAs: 'followUp' }) });
}
