import { effectOf, rewritten } from '@carryon/core/client';
import type { Mark } from '../conventions.ts';
import type { Config, Part } from './api.ts';
import type { Conversation } from './conversation.ts';
import type { Instance } from './instance.ts';
import { enter } from './lifecycle.ts';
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

/** A throw is the only way to keep a message from being saved and sent. Undefined lets it go. */
export function stopWith({ instance }: Conversation, reason: string | undefined): void {
  if (reason === undefined) return;
  if (reason) instance.tell(reason);
  throw new Error(reason || 'carryon has answered this command.');
}

/** Keeps the line that was typed with what any command expands to. */
export async function onCommand(conversation: Conversation, command: string, args: string, parts: Partial<Part>[]) {
  const first = parts.find(({ type }) => type === 'text');
  if (first) first.metadata = { ...first.metadata, carryon: { typed: `/${command} ${args}`.trim() } satisfies Mark };

  // opencode deletes what was undone before it shows a message to any hook, and `/redo` would then be lost.
  const [, name] = command.split(/^carryon:/);
  if (!name || !(await hasUndone(conversation))) return;
  await enter(conversation);
  const typing = await conversation.instance.closed((decide) => decide({ type: 'typing', text: args }));
  stopWith(
    conversation,
    effectOf(typing, 'deny')?.reason ?? (await runCommand(conversation, name, rewritten(args, typing))),
  );
  conversation.hasRunCommand = true;
}

async function hasUndone({ instance, id }: Conversation): Promise<boolean> {
  return Boolean((await instance.client.session.get({ path: { id }, throwOnError: true })).data.revert);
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
  if (next && conversation.isBusy) {
    conversation.dueRelay = next.prompt;
    return 'carryon: A fresh context starts when this turn ends.';
  }
  if (next) return relay(conversation, next.prompt).then(() => ANSWERED);
  if (reply) return show(conversation, reply.text);
  const command = (await instance.runtime.commands().catch(() => [])).find((each) => each.name === name);
  if (!command) return `carryon: There is no command /carryon:${name}. /carryon:help lists them.`;
  conversation.pending.push(command.instructions.replaceAll('$ARGUMENTS', () => args));
  return undefined;
}

/** Adds a message that only the user sees. In a running turn, opencode would answer even that. */
async function show(conversation: Conversation, text: string): Promise<string> {
  const { instance, id, isBusy, choice } = conversation;
  if (isBusy || instance.runtime.isHeadless || (await hasUndone(conversation))) return text;
  const parts = [{ type: 'text', text, ignored: true, metadata: { carryon: { own: 'reply' } satisfies Mark } }];
  await instance.client.session.prompt({ path: { id }, body: { ...choice, noReply: true, parts } });
  return ANSWERED;
}
