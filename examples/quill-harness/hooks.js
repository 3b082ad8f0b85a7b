// @ts-check
/** @import { CommandHooks, Env, SessionEvent } from '@carryon/core' */
import { join } from 'node:path';
import { effectOf, textsOf } from '@carryon/core/client';
import * as z from 'zod';
import { DECLARATION, quillFolder } from './facts.js';

const Payload = z.object({
  event: z.string(),
  session: z.string(),
  cwd: z.string(),
  cause: z.enum(['new', 'resume', 'compaction']).default('new'),
  text: z.string().default(''),
  command: z.string().default(''),
  outcome: z.enum(['ok', 'error']).default('ok'),
});

/**
 * @param {z.infer<typeof Payload>} payload
 * @param {Env} env
 * @returns {SessionEvent | undefined}
 */
function eventOf({ event, session: id, cwd, cause, text, command, outcome }, env) {
  const session = { id, cwd, transcript: join(quillFolder(env), 'quill.db'), attended: true };
  const use = {
    session,
    tool: 'shell',
    input: { command },
    action: /** @type {const} */ ({ type: 'command', command }),
  };
  const [, name, args = ''] = /^\/carryon:(\S+) ?(.*)/s.exec(text) ?? [];
  if (event === 'start') return { type: 'start', session, source: cause };
  if (event === 'prompt')
    return name ? { type: 'command', session, name, args } : { type: 'prompt', session, text, typed: true };
  if (event === 'call') return { type: 'tool-call', ...use };
  if (event === 'result') return { type: 'tool-result', ...use, outcome, value: text };
  if (event === 'stop') return { type: 'turn-end', session };
  return event === 'end' ? { type: 'end', session, reason: 'exit' } : undefined;
}

/** @type {CommandHooks<z.infer<typeof Payload>>} */
export const hooks = {
  declaration: DECLARATION,
  parse: (input) => Payload.parse(input),
  /** It gives no `pid`, since one server runs all of Quill's sessions. */
  decode(payload, env) {
    const event = eventOf(payload, env);
    return event && { event };
  },
  encode: (effects) => ({
    context: textsOf(effects, 'inject').join('\n\n') || undefined,
    message: textsOf(effects, 'notify').join('\n') || undefined,
    block: effectOf(effects, 'deny')?.reason ?? effectOf(effects, 'reply')?.text,
    output: effectOf(effects, 'rewrite')?.value,
    next: effectOf(effects, 'continue')?.prompt,
  }),
  encodeOversize: (field, cause) => (field('event') === 'result' ? { output: cause } : { block: cause }),
};
