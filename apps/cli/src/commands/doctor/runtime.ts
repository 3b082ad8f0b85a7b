import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, resolve } from 'node:path';
import { findProgram } from '@carryon/adapter-kit/node';
import { CarryonError, oneLine } from '@carryon/core';
import manifest from '../../../package.json' with { type: 'json' };
import { carryon } from '../../carryon.ts';
import { remark } from '../../output.ts';
import { type Check, failure, ok, warning } from './check.ts';

const ADDON = 'better-sqlite3';
const LEAST_NODE = manifest.engines.node.replace('>=', '');
const REINSTALL = 'Install carryon again under this Node, with install scripts allowed.';

export const node: Check = {
  id: 'node',
  title: 'Node',
  async run() {
    if (carryon.isDisabled) return failure('CARRYON_DISABLE=1 has turned carryon off.', 'Unset it.');
    if (process.platform === 'win32' && !existsSync(findProgram('node')))
      return failure(
        'It is not on the PATH, where hooks look for it.',
        `Add ${dirname(process.execPath)} to the PATH.`,
      );
    const { node: version } = process.versions;
    return version.localeCompare(LEAST_NODE, 'en', { numeric: true }) < 0
      ? failure(`${version} is too old.`, `Install Node ${LEAST_NODE} or later.`)
      : ok(`${version} at ${process.execPath}, with carryon ${manifest.version}`);
  },
};

export const git: Check = {
  id: 'git',
  title: 'git',
  async run() {
    const version = spawnSync(findProgram('git'), ['--version'], { encoding: 'utf8' }).stdout?.trim();
    return version
      ? ok(version.replace('git version ', ''))
      : warning('It is not on the PATH, so projects go by folder and handoffs hold no changes.', 'Install git.');
  },
};

export const addon: Check = {
  id: 'addon',
  title: 'SQLite addon',
  async run() {
    const folder = dirname(createRequire(import.meta.url).resolve(`${ADDON}/package.json`));
    // In a process of its own, since an addon that was made for another Node may crash the one that loads it.
    const script = `try {
      console.log(require(process.argv[1])(':memory:').prepare('select sqlite_version()').pluck().get());
    } catch (error) {
      console.log(error.message);
      process.exitCode = 1;
    }`;
    const { status, signal, stdout } = spawnSync(process.execPath, ['-e', script, folder], { encoding: 'utf8' });
    if (status === 0) return ok(`It loads, with SQLite ${stdout.trim()}`);
    if (signal) return failure(`${ADDON} crashes this Node (${signal}).`, REINSTALL);
    const cause = stdout.includes('NODE_MODULE_VERSION')
      ? 'was built for another version of Node'
      : `does not load: ${oneLine(stdout.split(/\.?(?: Tried:|\n)/)[0] ?? '', 200)}`;
    const root = resolve(folder, '..', '..');
    return failure(`${ADDON} ${cause}.`, `Run \`npm rebuild ${ADDON}\` in ${root}.`, async () => rebuild(root));
  },
};

function rebuild(cwd: string): string {
  remark(`Rebuilding ${ADDON}. If there is no ready-made build for this Node, that takes a few minutes.`);
  // npm builds for the first Node on the PATH. It is a script on Windows, and so needs a shell.
  const env = { ...process.env, PATH: dirname(process.execPath) + delimiter + process.env.PATH };
  const { status, stderr } = spawnSync(`npm rebuild ${ADDON}`, { cwd, env, shell: true, encoding: 'utf8' });
  if (status === 0) return `Rebuilt ${ADDON}.`;
  const remedy = `Building it needs Python, make and a C++ compiler. Otherwise: ${REINSTALL}`;
  throw new CarryonError(
    'rebuild-failed',
    `\`npm rebuild ${ADDON}\` failed: ${oneLine(stderr.slice(-400), 400)}`,
    remedy,
  );
}
