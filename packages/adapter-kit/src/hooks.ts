import type { CommandHooks, Effect, Env, Harness, Hello, HookNotes, HostEvent } from '@carryon/core';
import { CarryonError, PROTOCOL_VERSION } from '@carryon/core/client';
import { waitAsTold } from './host/next-turn.ts';
import { withOwedStart } from './late-start.ts';

export type Connect = (hello: Hello) => { dispatch(event: HostEvent): Promise<Effect[]> };

const noted = new Map<string, string>();
const NOTES_IN_MEMORY: HookNotes = {
  get: (name) => noted.get(name),
  set: (name, text) => void noted.set(name, text),
  take(name) {
    const text = noted.get(name);
    noted.delete(name);
    return text;
  },
};

/**
 * Answers one command hook: from its standard input to what it should print. `env` is the hook's, and nothing is taken
 * from this process, which may serve many hooks. It rejects if the input is not the harness's. By default the
 * hooks' `notes` last only as long as this process.
 */
export async function answerHook(
  harness: Harness,
  input: string,
  env: Env,
  connect: Connect,
  notes = NOTES_IN_MEMORY,
): Promise<string> {
  const hooks = await hooksOf(harness);
  const payload = payloadOf(harness, hooks, input);
  const call = await hooks.decode(payload, env, notes);
  if (!call) return '';
  const { event, pid, isShared, proxy, project = event.session.cwd } = call;
  const engine = connect({
    protocol: PROTOCOL_VERSION,
    ...hooks.declaration,
    cwd: project,
    ...(proxy && { proxy }),
    ...(typeof pid === 'number' && { pid }),
    ...((pid === undefined || isShared) && { session: event.session.id }),
  });
  const effects = await withOwedStart(event, engine, notes);
  if (event.type !== 'turn-end') return printed(hooks.encode(effects, payload, notes));

  // A command hook can start the next turn only by its answer, so it waits before it gives that.
  const turn = { afterTurn: effects };
  const notices: Effect[] = [];
  await waitAsTold(turn, {
    sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
    askAgain() {
      notices.push(...turn.afterTurn.filter(({ type }) => type === 'notify'));
      return engine.dispatch({ ...event, outcome: 'waited' });
    },
  });
  return printed(hooks.encode([...notices, ...turn.afterTurn], payload, notes));
}

/** What to print for a hook whose input is too large to read. `start` is its first part, and `cause` says so. */
export async function answerOversizeHook(harness: Harness, start: string, cause: string): Promise<string> {
  const field = (name: string) => new RegExp(`"${name}":\\s*"([^"]*)"`).exec(start)?.[1];
  return printed((await hooksOf(harness)).encodeOversize?.(field, cause));
}

async function hooksOf({ hooks, title }: Harness): Promise<CommandHooks> {
  if (!hooks) throw new TypeError(`${title} has no command hooks.`);
  return hooks();
}

const printed = (answer: unknown) => (answer === undefined ? '' : JSON.stringify(answer));

/** The parsers' own messages quote the input, which may hold a secret. */
function payloadOf({ title }: Harness, hooks: CommandHooks, input: string): unknown {
  try {
    return hooks.parse(JSON.parse(input));
  } catch (error) {
    const fields = (error as { issues?: { path: PropertyKey[] }[] }).issues?.map(({ path }) => path.join('.'));
    const where = fields?.some(Boolean) ? ` Wrong or missing: ${fields.join(', ')}.` : '';
    const what = error instanceof SyntaxError ? 'JSON' : `what ${title} sends`;
    throw new CarryonError(
      'input-invalid',
      `The hook's input is not ${what}.${where}`,
      `This command is for ${title} to run.`,
    );
  }
}
