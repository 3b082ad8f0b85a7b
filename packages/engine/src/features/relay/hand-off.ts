import { resolve } from 'node:path';
import { CarryonError, oneLine, quoted } from '@carryon/core';
import { describeOmission } from '@carryon/core/internal';
import { parentSession } from '../../archive/sessions.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import { shareHandoff } from '../../sharing/share.ts';
import type { ToolCall } from '../feature.ts';
import type { HandoffInput } from './handoff-tool.ts';

/** The agent's tool. It may run unasked, so it writes in the checkout only if the user's settings share every handoff. */
export async function handOffAsAgent(
  { files = [], ...given }: HandoffInput,
  { services, cwd, place, sessionId }: ToolCall,
): Promise<string> {
  const id = sessionId ?? (await parentSession(services, place));
  if (!id) {
    const remedy = 'Run `carryon handoff` in the shell, or say your notes in your next message.';
    throw new CarryonError('session-unknown', 'This call does not show which session it is from.', remedy);
  }
  const notes = Object.keys(given).length > 0 ? given : undefined;
  const include = files.map((path) => resolve(cwd, path));
  const written = await writeHandoff(services, id, 'request', notes, include);
  if (!written) throw new CarryonError('nothing-to-hand-off', 'Nothing of this session is saved yet.', 'Try again.');

  const options = { binaries: async () => false };
  const shared = services.config.handoff.share ? await shareHandoff(services, written, place, options) : undefined;
  const omitted = shared?.omitted ?? written.snapshot?.patch?.omitted ?? [];
  const lines = [
    `The handoff is written, with these notes from this call: ${Object.keys(given).join(', ') || 'none'}.`,
    'After /clear, or at the next start, it is delivered whole.',
    written.snapshot?.problem,
    shared && `To share it, the user can read and commit ${shared.paths.join(' and ')}.`,
    ...omitted.map((each) => `Not in the patch: ${oneLine(describeOmission(each), 400)}`),
  ];
  return quoted(lines.filter(Boolean).join('\n'));
}
