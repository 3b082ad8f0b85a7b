/**
 * Has the built CLI write one of each stored format to test-support/releases/VERSION, and keeps its plugins, commands
 * and exports. Run it just before a release, and never again for a version that has been published.
 */
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import manifest from '../apps/cli/package.json' with { type: 'json' };
import { OmpSession } from '../test-support/omp-session.ts';
import { initShop, RELEASES } from '../test-support/release.ts';
import { saveNames } from '../test-support/released-names.ts';
import { savePlugins } from '../test-support/released-plugins.ts';
import { madeUpToken } from '../test-support/secrets.ts';
import { Transcript } from '../test-support/transcript.ts';

const CLI = fileURLToPath(new URL('../apps/cli/bin/carryon.js', import.meta.url));
/** Paths are stored, so this one says nothing of whoever ran the script. */
const ROOT = '/tmp/carryon-release';
const shop = join(ROOT, 'shop');
const home = join(ROOT, 'carryon');
const transcripts = join(ROOT, 'transcripts');
const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: ROOT, CARRYON_HOME: home, TZ: 'UTC' };

const carryon = (args: string[], more = {}) =>
  execFileSync(process.execPath, [CLI, ...args], { cwd: shop, env: { ...env, ...more }, encoding: 'utf8' });

mkdirSync(ROOT);
try {
  mkdirSync(shop);
  initShop(shop, env);
  const token = madeUpToken();
  writeFileSync(join(shop, 'feeder.ts'), 'export const portions = 3;\n');
  new Transcript('first', { cwd: shop })
    .user('Feed the otters three times a day, and never the quagga')
    .tool('Bash', { command: 'make login' }, `Signed in with ${token}`)
    .edit(join(shop, 'feeder.ts'))
    .reply('They now get three portions.')
    .save(join(transcripts, 'first.jsonl'));
  new Transcript('second', { cwd: shop }).user('Carry on').save(join(transcripts, 'second.jsonl'));
  new Transcript('forgotten', { cwd: shop }).user('A mistake').save(join(transcripts, 'forgotten.jsonl'));
  new OmpSession('third', { cwd: shop }).user('Paint the walrus').reply('Done.').save(join(transcripts, 'third.jsonl'));

  carryon(['config', 'set', 'baton.bytes', '6000']);
  carryon(['ingest', transcripts]);
  carryon(['forget', '--session', 'forgotten', '--yes']);
  carryon(['forget', '--text', 'quagga', '--yes']);
  carryon(['handoff', '--session', 'first', '--next', 'Oil the hinge', '--share']);
  carryon(['replay', 'first'], { CLAUDE_CODE_SESSION_ID: 'second' });
  carryon(['note', 'new', 'Otters eat herring', '--tag', 'food', '--body', 'They leave mackerel.']);
  carryon(['note', 'new', 'Feed by timer', '--kind', 'adr', '--scope', 'team', '--body', 'People forget.']);
  carryon(['note', 'new', 'Wash your hands', '--scope', 'global', '--body', 'Fish smells.']);
  carryon(['plan', 'new', 'Rebuild the pool', '--step', 'Drain it', '--step', 'Tile it']);
  carryon(['plan', 'update', '--done', '1', '--reasoning', 'It leaked']);
  const [{ placeholder }] = JSON.parse(carryon(['shield', 'list', '--json'])).secrets;
  carryon(['shield', 'grant', placeholder, 'curl']);

  const target = join(RELEASES, manifest.version);
  rmSync(target, { recursive: true, force: true });
  // A backup is laid out as a home is, so it serves as both.
  carryon(['backup', join(target, 'home')]);
  rmSync(join(target, 'home/.gitignore'));
  cpSync(join(home, 'store.db.forgotten'), join(target, 'home/store.db.forgotten'));
  cpSync(join(shop, '.carryon'), join(target, 'repository'), { recursive: true });
  writeFileSync(join(target, 'export.jsonl'), carryon(['export', '--all']));
  writeFileSync(join(target, 'secret.txt'), `${placeholder} ${hash('sha256', token)}\n`);
  savePlugins(manifest.version, CLI);
  saveNames(manifest.version);
} finally {
  rmSync(ROOT, { recursive: true });
}
