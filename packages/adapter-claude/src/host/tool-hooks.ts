import type { Effect, HostEvent } from '@carryon/core/client';
import { effectOf, rewritten, textsOf } from '@carryon/core/client';
import { backgroundOf, startsOf } from '../subagents.ts';
import { liveActionOf, outcomeOf } from '../tools.ts';
import type { Api, Input, Next, Result, ToolResult } from './api.ts';
import { contextReport } from './context.ts';
import { current, dispatch, withoutEngine } from './engine.ts';
import { imageOf, withImage } from './images.ts';
import { isOwnTool, runOwnTool } from './memory-tools.ts';

/** Calls that hold a real secret and are on their way to the permission check, by their id. */
const awaitingConsent = new Map<string | undefined, Extract<Effect, { type: 'ask' }>>();

/** As its own `catch` handler, the hook asks only the standby shield: after Esc, every call to `$` throws. */
async function decide($: Api, event: HostEvent, isRecovering: boolean): Promise<Effect[]> {
  if (!isRecovering) return dispatch($, event);
  return current.env?.CARRYON_DISABLE === '1' ? [] : withoutEngine(event);
}

/** Restores placeholders on the way to a tool, and masks its result on the way back. It fails closed. */
export async function onToolCall($: Api, call: Input<'tool.call'>, next: Next<'tool.call'>): Result<'tool.call'> {
  const { tool, tool_use_id: id, agentId: agent, ...input } = call;
  // A plugin that was loaded in mid-turn has not heard of its session yet.
  const session = current.session ?? { id: 'unknown', transcript: '', cwd: '', attended: false };
  if (isOwnTool(tool)) return runOwnTool($, session, tool, input);
  const use = { session, tool, input, agent, call: id, action: liveActionOf(tool, input) };
  const isRecovering = next.called !== undefined;

  const starts = isRecovering ? undefined : await startsOf(tool, input, current.env ?? {}, (path) => $.fs.read(path));
  const before = await decide($, { type: 'tool-call', ...use, starts }, isRecovering);
  const denial = effectOf(before, 'deny');
  if (denial && !next.called) return { deny: denial.reason };
  const question = effectOf(before, 'ask');
  if (question) awaitingConsent.set(id, question);
  let answer: ToolResult;
  try {
    answer = await next({ ...call, ...rewritten(input, before) });
  } finally {
    awaitingConsent.delete(id);
  }

  const failure = answer.deny ?? (answer.isError ? (answer.text ?? '') : undefined);
  const outcome = answer.deny === undefined ? outcomeOf(answer.isError, failure ?? '') : 'denied';
  const background = backgroundOf(answer.result);
  const image = imageOf(answer.result);
  const usage = (agent && !image) || isRecovering ? undefined : await contextReport($, { refresh: false });
  const after = await decide(
    $,
    { type: 'tool-result', ...use, outcome, value: failure ?? answer.result, context: usage, background, image },
    isRecovering,
  );
  const added = textsOf(after, 'inject');
  const context = added.length > 0 ? [...(answer.context ?? []), ...added] : answer.context;
  const rewrite = effectOf(after, 'rewrite');
  const smaller = effectOf(after, 'image');
  if (smaller) return { result: withImage(rewritten(answer.result, after), smaller), context };
  if (!rewrite && answer.deny === undefined) return added.length > 0 ? { ...answer, context } : answer;
  // A hook cannot answer with an error of its own making, only with a refusal, which the model gets as an error.
  if (failure !== undefined) return { deny: [rewritten(failure, after), ...added].join('\n\n') };
  return { result: rewrite?.value, context };
}

/**
 * Puts a question of our own in place of the client's verdict. It offers only yes and no, where the client's offers
 * to save the command, real secret included, as a rule. It never loosens a verdict, and it fails closed.
 */
export async function onToolCheck($: Api, check: Input<'tool.check'>, next: Next<'tool.check'>): Result<'tool.check'> {
  const verdict = await next(check);
  const question = awaitingConsent.get(check.tool_use_id);
  if (!question || verdict.decision === 'deny' || (question.granted && verdict.decision === 'allow')) return verdict;
  // Where the client would have asked anyway, its dialog leaves our reason out.
  if (verdict.decision === 'ask' && next.called === undefined) $.ui.log(question.reason.replace(/^carryon: /, ''));
  return { decision: 'ask', reason: question.reason };
}
