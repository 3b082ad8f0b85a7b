import { textField } from '@carryon/adapter-kit';
import type { Decide } from '@carryon/adapter-kit/host';
import { asNote, masked } from '@carryon/adapter-kit/host';
import { type EffectOf, effectOf, printable, rewritten, textsOf } from '@carryon/core/client';
import { actionOf, outcomeOf } from '../tools.ts';
import type { Answer, Block, Payload, Result, ToolEvent, ToolOutput } from './api.ts';
import { contextReport } from './context-report.ts';
import type { Conversation } from './conversation.ts';
import { keyOf } from './execution.ts';
import { imageOf, withImage } from './images.ts';
import { resolver } from './paths.ts';
import { newInBackground, reportEnded, startsOf } from './subagents.ts';

const NO_SEAM =
  'carryon: this version of omp offers no way to use a secret without saving it in the session, so nothing was done. ' +
  'Leave that part as it is, or ask the user to fill it in.';
const NOBODY_TO_ASK = 'Nobody is here to agree to that, so nothing was done.';

function toolUse(conversation: Conversation, { toolName: tool, toolCallId }: ToolEvent, input: unknown) {
  const { session, agent } = conversation;
  // A write to one of omp's devices is announced again, as a call to the tool behind it.
  const isEnvelope = textField(input, 'path').startsWith('xd://');
  const action = isEnvelope ? undefined : actionOf(tool, input, resolver(conversation));
  // A tool's name does not show where its server's ends, and a grant is for one server alone.
  if (action?.type === 'mcp') action.server = conversation.agentSession()?.getToolByName?.(tool)?.mcpServerName ?? tool;
  return { session, agent, tool, input, call: toolCallId, action };
}

/** Refuses a call, or has real values put in place of its placeholders. If this throws, omp refuses the call. */
export async function onToolCall(conversation: Conversation, call: Payload<'tool_call'>): Result<'tool_call'> {
  const { execution } = conversation.shared;
  const judge = (input: unknown) =>
    conversation.dispatch({
      type: 'tool-call',
      ...toolUse(conversation, call, input),
      starts: startsOf(call.toolName, input),
    });
  execution.prepare(call);
  await reportEnded(conversation);

  const { session, dispatch } = conversation;
  const effects = [
    ...(call.toolName === 'ask' ? await dispatch({ type: 'question', session, text: JSON.stringify(call.input) }) : []),
    ...(await judge(call.input)),
  ];
  const question = effectOf(effects, 'ask');
  const reason = effectOf(effects, 'deny')?.reason ?? (question && (await refusalOf(conversation, question, call)));
  if (reason) return { block: true, reason };
  const isNested = execution.isRunning(call);
  conversation.calls.set(keyOf(call), { input: call.input, isNested });
  const rewrite = effectOf(effects, 'rewrite');
  if (!rewrite) return undefined;
  if (!execution.isAttached) return { block: true, reason: NO_SEAM };

  if (isNested) return { input: rewrite.value };
  // By then omp has put back the secrets that it hides itself, so the input is judged again as it stands.
  execution.prepare(call, async (input) => {
    const final = await judge(input);
    const denial = effectOf(final, 'deny');
    if (denial) throw new Error(denial.reason);
    return rewritten(input, final);
  });
  return undefined;
}

/** Undefined if the user agrees. omp's own question, if it has one, follows and cannot be saved as a rule. */
async function refusalOf({ context }: Conversation, question: EffectOf<'ask'>, { toolName, input }: ToolEvent) {
  if (question.granted) return undefined;
  if (!context.hasUI) return `${question.reason} ${NOBODY_TO_ASK}`;
  const subject = printable(textField(input, 'command') || `${toolName} ${JSON.stringify(input)}`);
  const isAgreed = await context.ui.confirm(question.reason, subject);
  return isAgreed ? undefined : 'carryon: the user did not agree to this use of a secret, so nothing was done.';
}

/** Masks a result before omp saves it, and adds what the model is to be told. It fails closed. */
export function onToolResult(conversation: Conversation, result: Payload<'tool_result'>): Result<'tool_result'> {
  const { input = result.input, isNested = false } = conversation.calls.get(keyOf(result)) ?? {};
  conversation.calls.delete(keyOf(result));
  return conversation.closed<Answer<'tool_result'>>(
    (decide) => screenResult(conversation, decide, { ...result, input }, isNested),
    () => ({ content: [textBlock('[carryon withheld this result, as it could not be masked.]')], details: {} }),
  );
}

const textBlock = (text: string): Block => ({ type: 'text', text });

async function screenResult(
  conversation: Conversation,
  decide: Decide,
  result: Payload<'tool_result'>,
  isNested: boolean,
) {
  const { toolName, input, content, details, isError } = result;
  const use = toolUse(conversation, result, input);
  const text = content.flatMap((block) => block.text ?? []).join('\n');
  // `details` is not sent to the model, but it is saved, and holds whole files.
  const value = isError ? text : { content, details };
  const effects = await decide({
    type: 'tool-result',
    ...use,
    outcome: outcomeOf(isError, text),
    value,
    image: imageOf(content),
    background: toolName === 'task' ? newInBackground(conversation) : undefined,
    context: contextReport(conversation),
  });

  const safe = rewritten(value, effects);
  const output: ToolOutput =
    typeof safe === 'string'
      ? {
          content: safe === text ? content : [textBlock(safe), ...content.filter((block) => block.text === undefined)],
          details: details && (await masked(decide, details, toolName)),
        }
      : { ...safe };
  const smaller = effectOf(effects, 'image');
  if (smaller) output.content = withImage(output.content, smaller);
  conversation.pending.push(...textsOf(effects, 'inject'));
  // What one tool gets from another is data, and may never reach the model.
  const notes = isNested ? [] : conversation.pending.splice(0).map(asNote);
  if (notes.length === 0 && output.content === content && output.details === details) return undefined;
  return { content: [...output.content, ...notes.map(textBlock)], details: output.details, isError };
}
