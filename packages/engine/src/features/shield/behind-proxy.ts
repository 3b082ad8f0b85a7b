/** What becomes of the shield's verdicts in a harness that can run behind the masking proxy. */
import type { Effect } from '@carryon/core';
import { effectOf } from '@carryon/core/client';
import { ProxyMarks } from '../../secrets/proxy-marks.ts';
import type { Connection, Exchange } from '../feature.ts';

/**
 * The proxy masks prompts and results on their way, so the hooks let them be. A result is left to it only once the
 * session's requests have been seen to pass it: settings that carryon cannot read may send them elsewhere.
 */
export function leaveToProxy({ hello, marks }: Connection, { event, shield, effects }: Exchange): void {
  const rewrite = effectOf(effects, 'rewrite');
  if (!hello.proxy || !rewrite || (event.type !== 'prompt' && event.type !== 'tool-result')) return;
  const proxied = new ProxyMarks(marks);
  if (event.type === 'tool-result' && !proxied.covers(event.session.id, hello.proxy, shield.projects)) return;
  proxied.leaveRaw(event.session.id);
  effects.splice(effects.indexOf(rewrite), 1);
}

/** A harness sends its whole history again with each prompt, and with it what was left to the proxy. */
export function refuseWithoutProxy({ hello, marks }: Connection, { event, shield }: Exchange): Effect[] {
  if (hello.proxy || event.type !== 'prompt' || !shield.setup.config.shield.enabled) return [];
  if (!new ProxyMarks(marks).hasRaw(event.session.id)) return [];
  const reason =
    "carryon: this prompt was not sent, as the session's history holds secrets that only the proxy masks. " +
    `Resume it under \`carryon run ${hello.harness}\`, or start a new session.`;
  return [{ type: 'deny', reason }];
}
