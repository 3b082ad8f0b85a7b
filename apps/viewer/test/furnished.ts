import { join } from 'node:path';
import { attached } from '../../../packages/engine/test/attached.ts';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { ActedSession } from '../../cli/test/acted-session.ts';

/** A project with something for every view: a relay, a secret, entries, a plan and a run. `extra` is in every text. */
export async function furnished(extra = '') {
  const scratch = new Scratch();
  const secret = madeUpToken();
  scratch.write('SPEC.md', 'Retry webhooks.');
  scratch.write('.env', `GITHUB_TOKEN=${secret}\n`);
  scratch.write('.gitignore', '.env\n');
  scratch.initRepository().git('switch', '-c', 'night');

  const send = attached(scratch);
  await send('command', { name: 'autopilot', args: 'SPEC.md' });
  const command = `git push --force # ${extra}`;
  await send('tool-call', { tool: 'Bash', input: { command }, action: { type: 'command', command } });
  await send('command', { name: 'autopilot', args: 'stop' });

  const first = new ActedSession(scratch).ask(`Make webhooks retry with backoff ${extra}`);
  first.transcript
    .tool('Bash', { command: `cat .env # ${extra}` }, `GITHUB_TOKEN=${secret} ${extra}`)
    .tool('Edit', { file_path: join(scratch.project, 'send.ts'), old_string: 'once()', new_string: `retry() ${extra}` })
    .compact()
    .reply(`They retry **five** times now. ${extra}`);
  first.hook('SessionEnd', { reason: 'clear' });

  const { entry } = scratch.json([
    'note',
    'new',
    `Backoff limits ${extra}`,
    '--body',
    `At most *five*. ${extra}`,
    '--tag',
    'webhooks',
  ]);
  scratch.json(['note', 'new', 'Signing', '--body', 'Sign the raw body.', '--see', entry.id, '--ref', 'gone.ts']);
  scratch.json(['plan', 'new', `Reliable delivery ${extra}`, '--step', `Retry ${extra}`, '--step', 'Alert']);
  scratch.json(['plan', 'update', '--done', '1', '--note', `Half way. ${extra}`]);

  const second = new ActedSession(scratch, { source: 'clear' }).ask('Continue').exit();
  return { scratch, secret, first, second };
}
