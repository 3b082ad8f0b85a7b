import type { Decide } from '@carryon/adapter-kit/host';
import { effectOf, rewritten, textsOf } from '@carryon/core/client';
import { OURS } from '../conventions.ts';
import type { Answer, Payload, Result } from './api.ts';
import { maskedSystemPrompt } from './content.ts';
import { contextReport } from './context-report.ts';
import type { Conversation } from './conversation.ts';
import { followSession } from './lifecycle.ts';

/** Shell and Python lines, and omp's commands that are given credentials. They need the real value. */
const RUNS_HERE = /^(?:!|\$\$?\s|\/(?:login|mcp|ssh|join|collab|marketplace|plugins?|setup)(?:\s|$))/;

const REDRAW_MS = 500;

/** What is typed in the terminal, before omp saves it in the session and its history. It fails closed. */
export async function onInput(conversation: Conversation, { text }: Payload<'input'>): Result<'input'> {
  // The engine hears only that somebody typed.
  if (RUNS_HERE.test(text)) return void (await conversation.dispatch({ type: 'typing', text: '' }));
  return conversation.closed<Answer<'input'>>(
    async (decide) => {
      const effects = await decide({ type: 'typing', text });
      const denial = effectOf(effects, 'deny');
      if (denial) conversation.tell(denial.reason, 'warning');
      return denial ? { handled: true } : { text: rewritten(text, effects) };
    },
    () => ({ handled: true }),
  );
}

/** Every prompt, however it came. It delivers what is pending, and masks the system prompt, failing closed. */
export function onPrompt(
  conversation: Conversation,
  { prompt, systemPrompt }: Payload<'before_agent_start'>,
): Result<'before_agent_start'> {
  const isOwn = prompt === conversation.ownPrompt;
  if (isOwn) conversation.ownPrompt = undefined;
  conversation.afterTurn = undefined;
  return conversation.closed<Answer<'before_agent_start'>>(
    async (decide) => {
      // Only the first attempt waits for the engine.
      if (decide === conversation.dispatch) await followSession(conversation).catch(() => {});
      const denial =
        isOwn || conversation.isContinuing || conversation.parent
          ? undefined
          : await announce(conversation, decide, prompt);
      if (denial) return refuse(conversation, denial);
      const safe = await maskedSystemPrompt(conversation, decide, systemPrompt);
      const content = conversation.pending.splice(0).join('\n\n');
      return {
        ...(safe !== systemPrompt && { systemPrompt: safe }),
        ...(content && { message: { customType: OURS, content, display: false } }),
      };
    },
    () => void conversation.abort(),
  );
}

/** The terminal is drawn anew once the prompt has been dropped, which would wipe a notice given before. */
function refuse(conversation: Conversation, reason: string): void {
  const tell = () => conversation.tell(reason, 'warning');
  if (conversation.context.mode === 'tui') conversation.context.setTimeout(tell, REDRAW_MS);
  else tell();
  conversation.abort();
}

/** Returns the reason, if the prompt is refused. The message itself is masked with the others, in `context`. */
async function announce(conversation: Conversation, decide: Decide, prompt: string): Promise<string | undefined> {
  const { session, pending } = conversation;
  // `input` has seen only what was typed in the terminal and sent with Enter.
  const typing = await decide({ type: 'typing', text: prompt });
  const refusal = effectOf(typing, 'deny');
  if (refusal) return refusal.reason;
  const text = rewritten(prompt, typing);
  const effects = await decide({ type: 'prompt', session, text, context: contextReport(conversation) });
  pending.push(...textsOf(effects, 'inject'));
  return effectOf(effects, 'deny')?.reason;
}
