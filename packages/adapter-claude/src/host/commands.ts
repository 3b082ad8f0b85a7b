import type { Effect } from '@carryon/core/client';
import { effectOf, rewritten } from '@carryon/core/client';
import type { Api, Input, Next, Result } from './api.ts';
import { isTyped, maskedLocally } from './content-hooks.ts';
import { contextReport } from './context.ts';
import { current, dispatch } from './engine.ts';
import { clearAndGoOn } from './turns.ts';

/** Every slash command. It masks the arguments, failing closed, and answers carryon's own with no model call. */
export async function onCommand($: Api, run: Input<'command.run'>, next: Next<'command.run'>): Result<'command.run'> {
  if (next.called !== undefined) return next({ ...run, args: maskedLocally(run.args, 'prompt') });
  // The client does not let `prompt.submit` change a command's arguments.
  const start = `/${run.command} `;
  const text = start + run.args;
  const typing = await dispatch(
    $,
    isTyped(run) ? { type: 'typing', text } : { type: 'content', source: 'command', value: text },
  );
  const denial = effectOf(typing, 'deny');
  if (denial) return { text: denial.reason, isTextDisplayOnly: true };
  const args = rewritten(text, typing).slice(start.length);

  const name = /^carryon:(.+)/.exec(run.command)?.[1];
  const effects = name ? await runCommand($, name, args.trim()) : [];
  const reply =
    effectOf(effects, 'reply')?.text ?? (effectOf(effects, 'relay') && 'The work goes on in a fresh context.');
  if (reply) return { text: reply, isTextDisplayOnly: true };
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
  // The client refuses to run /clear for a command's hook that has not returned yet.
  if (relay) void $.clock.sleep(1, {}).then(() => clearAndGoOn($, relay.prompt));
  return effects;
}
