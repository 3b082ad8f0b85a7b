import type { Effect } from '@carryon/core/client';
import { effectOf, rewritten } from '@carryon/core/client';
import type { Api, Input, Next, Result } from './api.ts';
import { maskedLocally } from './content-hooks.ts';
import { contextReport } from './context.ts';
import { current, dispatch } from './engine.ts';

/** Every slash command. It masks the arguments, failing closed, and answers carryon's own with no model call. */
export async function onCommand($: Api, run: Input<'command.run'>, next: Next<'command.run'>): Result<'command.run'> {
  if (next.called !== undefined) return next({ ...run, args: maskedLocally(run.args, 'prompt') });
  // The client does not let `prompt.submit` change a command's arguments.
  const typing = run.args ? await dispatch($, { type: 'typing', text: run.args }) : [];
  const denial = effectOf(typing, 'deny');
  if (denial) return { text: denial.reason, isTextDisplayOnly: true };
  const args = rewritten(run.args, typing);

  const name = /^carryon:(.+)/.exec(run.command)?.[1];
  const effects = name ? await runCommand($, name, args.trim()) : [];
  const text = effectOf(effects, 'reply')?.text ?? (effectOf(effects, 'relay') && 'Relaying.');
  if (text) return { text, isTextDisplayOnly: true };
  current.commandEffects = name ? effects : undefined;
  return next({ ...run, args });
}

export async function runCommand($: Api, name: string, args: string): Promise<Effect[]> {
  const { session } = current;
  if (!session) return [];
  const effects = await dispatch($, {
    type: 'command',
    session,
    name,
    args,
    context: await contextReport($, { refresh: true }),
  });
  const relay = effectOf(effects, 'relay');
  if (relay) void clearAndGoOn($, relay.prompt);
  return effects;
}

/** A relay that was decided as the turn stopped can only begin now that it is over. It fails open. */
export async function onTurnComplete(
  $: Api,
  turn: Input<'turn.complete'>,
  next: Next<'turn.complete'>,
): Result<'turn.complete'> {
  const result = await next(turn);
  if (turn.agentId) return result;
  const prompt = current.relayPrompt;
  current.relayPrompt = undefined;
  if (prompt && turn.reason === 'answer') void clearAndGoOn($, prompt);
  return result;
}

/** Not to be awaited in a hook: the client runs /clear only once the hook has returned. */
async function clearAndGoOn($: Api, prompt: string): Promise<void> {
  try {
    await $.command.run({ command: 'clear' });
    await $.prompt.submit({ text: prompt });
  } catch (error) {
    $.ui.log(
      `The relay stopped (${error instanceof Error ? error.message : error}). Its handoff is written: /clear delivers it.`,
    );
  }
}
