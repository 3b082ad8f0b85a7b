import { effectOf } from '@carryon/core/client';
import type { Mark } from '../conventions.ts';
import type { Config, Part } from './api.ts';
import type { Conversation } from './conversation.ts';
import type { Instance } from './instance.ts';
import { relay } from './turns.ts';

const ANSWERED = '';

/** Each `/carryon:` command expands to itself, and so is run as the same line would be if it came any other way. */
export async function addCommands({ runtime }: Instance, config: Config): Promise<void> {
  config.command ??= {};
  // Without its commands, the plugin must still load and mask.
  for (const { name, description } of await runtime.commands().catch(() => []))
    config.command[`carryon:${name}`] = { template: `/carryon:${name} $ARGUMENTS`, description };
  config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), runtime.skills] };
}

/** Keeps the line that was typed with what any command expands to. */
export function markTyped(command: string, args: string, parts: Partial<Part>[]): void {
  const first = parts.find(({ type }) => type === 'text');
  if (first) first.metadata = { ...first.metadata, carryon: { typed: `/${command} ${args}`.trim() } satisfies Mark };
}

/**
 * The engine answers most commands by itself, and then this returns what is left to tell the user. For the rest it
 * returns undefined, and the model is given their instructions.
 */
export async function runCommand(conversation: Conversation, name: string, args: string): Promise<string | undefined> {
  const { instance, session, context } = conversation;
  const effects = await instance.dispatch({ type: 'command', session, name, args, context });
  conversation.keepInjected(effects);
  const [denial, next, reply] = [effectOf(effects, 'deny'), effectOf(effects, 'relay'), effectOf(effects, 'reply')];
  if (denial) return denial.reason;
  if (next && conversation.isBusy) conversation.dueRelay = next.prompt;
  else if (next) await relay(conversation, next.prompt);
  if (next) return ANSWERED;
  if (reply) return show(conversation, reply.text);
  const command = (await instance.runtime.commands().catch(() => [])).find((each) => each.name === name);
  if (command) conversation.pending.push(command.instructions.replaceAll('$ARGUMENTS', () => args));
  return undefined;
}

/** Adds a message that only the user sees. In a running turn, opencode would answer even that. */
async function show({ instance, id, isBusy, choice }: Conversation, text: string): Promise<string> {
  if (isBusy || instance.runtime.isHeadless) return text;
  const parts = [{ type: 'text', text, ignored: true, metadata: { carryon: { own: 'reply' } satisfies Mark } }];
  await instance.client.session.prompt({ path: { id }, body: { ...choice, noReply: true, parts } });
  return ANSWERED;
}
