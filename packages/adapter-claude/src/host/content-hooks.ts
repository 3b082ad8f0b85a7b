/** Every way by which text reaches the model, other than a tool's result. Each fails closed: see `maskedLocally`. */
import { effectOf, rewritten } from '@carryon/core/client';
import type { Api, Input, Next, Result } from './api.ts';
import { current, dispatch, standby } from './engine.ts';

async function masked<T>($: Api, value: T, source: string, isRecovering: boolean): Promise<T> {
  if (isRecovering) return maskedLocally(value, source);
  return rewritten(value, await dispatch($, { type: 'content', source, value }));
}

/** Each hook here is also its own `catch` handler. It then masks with no call to `$`, which may be what failed. */
export function maskedLocally<T>(value: T, source: string): T {
  if (current.env?.CARRYON_DISABLE === '1') return value;
  return rewritten(value, standby.screen({ type: 'content', source, value }));
}

export function isTyped({ origin }: { origin: { kind: string } }): boolean {
  return ['composer', 'bridge', 'sdk'].includes(origin.kind);
}

const isEmpty = (content: unknown) => Array.isArray(content) && content.length === 0;
const isRecovering = (next: { called?: boolean }) => next.called !== undefined;

/** Every row of every conversation, as it is stored and then sent. The model's own words are left as it signed them. */
export async function onAppend(
  $: Api,
  row: Input<'session.append'>,
  next: Next<'session.append'>,
): Result<'session.append'> {
  // Every command hook leaves an empty row, which is not worth a round trip.
  if (row.door === 'response' || isEmpty(row.message.content)) return next(row);
  // A line typed after `!` passes no other hook.
  if (
    !isRecovering(next) &&
    /^(?:\[\{"type":"text","text":)?"<bash-input>/.test(JSON.stringify(row.message.content).slice(0, 50))
  )
    await dispatch($, { type: 'typing', text: '!' });
  const content = await masked($, row.message.content, row.door, isRecovering(next));
  return next(content === row.message.content ? row : { ...row, message: { ...row.message, content } });
}

/** Before the row exists, since the request for the session's title is made from this text. */
export async function onPrompt(
  $: Api,
  prompt: Input<'prompt.submit'>,
  next: Next<'prompt.submit'>,
): Result<'prompt.submit'> {
  if (prompt.command) return next(prompt);
  if (isRecovering(next) || !isTyped(prompt)) {
    return next({ ...prompt, text: await masked($, prompt.text, prompt.origin.kind, isRecovering(next)) });
  }
  const effects = await dispatch($, { type: 'typing', text: prompt.text });
  const denial = effectOf(effects, 'deny');
  return denial ? { drop: denial.reason } : next({ ...prompt, text: rewritten(prompt.text, effects) });
}

export async function onMention(
  $: Api,
  mention: Input<'prompt.mention'>,
  next: Next<'prompt.mention'>,
): Result<'prompt.mention'> {
  const event = { type: 'mention', path: mention.path } as const;
  const denial = effectOf(isRecovering(next) ? standby.screen(event) : await dispatch($, event), 'deny');
  return denial ? { type: null, context: [denial.reason] } : next(mention);
}

export async function onAttachment(
  $: Api,
  input: Input<'prompt.attachment'>,
  next: Next<'prompt.attachment'>,
): Result<'prompt.attachment'> {
  return masked($, await next(input), 'attachment', isRecovering(next));
}

/** CLAUDE.md and the other instruction files. */
export async function onContext(
  $: Api,
  input: Input<'prompt.context'>,
  next: Next<'prompt.context'>,
): Result<'prompt.context'> {
  const context = await next(input);
  const blocks = await masked($, context.blocks, 'instructions', isRecovering(next));
  return blocks === context.blocks ? context : { blocks };
}

/** The system prompt, which holds memory files and git's status. */
export async function onSection(
  $: Api,
  input: Input<'prompt.section'>,
  next: Next<'prompt.section'>,
): Result<'prompt.section'> {
  const section = await next(input);
  return section.text ? masked($, section, 'system prompt', isRecovering(next)) : section;
}

export async function onDescribe(
  $: Api,
  input: Input<'tool.describe'>,
  next: Next<'tool.describe'>,
): Result<'tool.describe'> {
  return masked($, await next(input), 'tool description', isRecovering(next));
}

/**
 * The client's side requests, such as the one that summarises a fetched page. A request with tools belongs to a
 * conversation, whose rows were masked on entry and must now stay byte for byte the same.
 */
export async function onRequest($: Api, request: Input<'http.fetch'>, next: Next<'http.fetch'>): Result<'http.fetch'> {
  const body = request.init?.body;
  if (typeof body !== 'string' || !/\/messages\b|\/invoke|:(?:stream)?rawPredict/i.test(request.url))
    return next(request);
  if (!body.startsWith('{') || body.includes('"tools":[{')) return next(request);
  const { messages, ...rest } = JSON.parse(body);
  const safe = await masked($, messages, 'side request', isRecovering(next));
  return next(
    safe === messages
      ? request
      : { ...request, init: { ...request.init, body: JSON.stringify({ ...rest, messages: safe }) } },
  );
}
