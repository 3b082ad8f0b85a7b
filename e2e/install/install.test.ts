/** Installs carryon and its packages outside the checkout, as users would: under this Node, and under OTHER_NODE. */
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import spawn from 'cross-spawn';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { examplesIn } from '../../test-support/readme.ts';
import { Scratch } from '../../test-support/scratch.ts';
import { filesHolding, madeUpToken } from '../../test-support/secrets.ts';
import { Transcript } from '../../test-support/transcript.ts';
import { manifestOf, Npm, offerPrebuiltAddon, ROOT, run } from './npm.ts';

const store = realpathSync(mkdtempSync(join(tmpdir(), 'carryon é-packed-')));
const [own, other] = [process.execPath, process.env.OTHER_NODE].map((node) => node && new Npm(node, store));
const LIBRARIES = readdirSync(join(ROOT, 'packages'));
const tarballs = {};

beforeAll(() => {
  offerPrebuiltAddon(store);
  const pack = (...args) => JSON.parse(own.run(ROOT, 'pack', '--json', '--pack-destination', store, ...args));
  for (const { name, filename } of pack('-w', 'packages', '-w', 'apps/cli')) tarballs[name] = join(store, filename);
  // It has what is committed, built in a clone of its own.
  tarballs.git = join(store, own.run(store, 'pack', '--silent', `git+${pathToFileURL(ROOT)}`).trim());
});
afterAll(() => rmSync(store, { recursive: true }));

/** A user who has run `npm install -g`. */
class User extends Scratch {
  prefix = join(this.root, 'global');

  constructor(npm, tarball) {
    super();
    npm.run(this.root, 'install', '--global', '--prefix', this.prefix, tarball);
    this.initRepository().switchTo(npm);
  }

  /** As a version manager does. */
  switchTo({ node }) {
    this.env.PATH = [dirname(node), this.prefix, join(this.prefix, 'bin'), this.env.PATH].join(delimiter);
  }

  carryon(args, { env = {} } = {}) {
    return spawn.sync('carryon', args, { cwd: this.project, env: { ...this.env, ...env }, encoding: 'utf8' });
  }

  /** Runs one of the plugin's hooks as Claude Code does, and returns its answer. */
  hook(event, fields) {
    const plugin = join(this.claudeDir, 'skills', 'carryon');
    const [{ hooks }] = JSON.parse(readFileSync(join(plugin, 'hooks/hooks.json'), 'utf8')).hooks[event];
    const input = JSON.stringify({ hook_event_name: event, cwd: this.project, ...fields });
    return run('bash', ['-c', hooks[0].command], {
      cwd: this.project,
      env: { ...this.env, CLAUDE_PLUGIN_ROOT: plugin },
      input,
    });
  }

  async viewerPage() {
    const viewer = spawn('carryon', ['ui'], { cwd: this.project, env: this.env, stdio: ['ignore', 'pipe', 'ignore'] });
    onTestFinished(
      () =>
        void (process.platform === 'win32'
          ? spawn.sync('taskkill', ['/pid', String(viewer.pid), '/t', '/f'])
          : viewer.kill()),
    );
    const [url] = await once(createInterface(viewer.stdout), 'line');
    return (await fetch(url)).text();
  }
}

function withSiblings(name) {
  const { dependencies = {} } = manifestOf(`packages/${name}`);
  const siblings = Object.keys(dependencies).flatMap((each) => /^@carryon\/(.*)/.exec(each)?.[1] ?? []);
  return [tarballs[`@carryon/${name}`], ...siblings.flatMap(withSiblings)];
}

function projectWith(npm, names, ...others) {
  const scratch = new Scratch();
  scratch.write('package.json', '{ "type": "module" }');
  npm.run(scratch.project, 'install', ...new Set(names.flatMap(withSiblings)), ...others);
  return scratch;
}

describe.each([own, other].filter(Boolean).map((npm) => [run(npm.node, ['-v'], { cwd: ROOT }).trim(), npm]))(
  'under Node %s',
  (version, npm) => {
    it.each([
      ['its tarball', 'carryon'],
      ['a git URL', 'git'],
    ])('carryon from %s relays, masks, searches, serves its viewer and uninstalls', async (_, source) => {
      const [user, token] = [new User(npm, tarballs[source]), madeUpToken()];
      const transcript = new Transcript(undefined, { cwd: user.project }).user(`Rate-limit the API, using ${token}`);
      const path = join(user.claudeDir, 'projects/shop', `${transcript.sessionId}.jsonl`);
      transcript.save(path);
      mkdirSync(join(user.home, '.omp'));
      const session = { session_id: transcript.sessionId, transcript_path: path };

      expect(user.json(['install', '--yes'])).toMatchObject({ installed: [{}, {}], ingested: { sessions: 1 } });
      user.addPrograms('claude', 'omp');
      const { checks } = user.json(['doctor']);
      expect([checks[0].text, checks.filter(({ status }) => status !== 'ok')]).toEqual([
        expect.stringContaining(version.slice(1)),
        [],
      ]);
      expect(user.hook('SessionStart', { ...session, source: 'compact' })).toMatch(
        /Rate-limit the API, using \{\{GITHUB/,
      );
      const result = { tool_name: 'Bash', tool_input: { command: 'env' }, tool_response: { stdout: token } };
      expect(user.hook('PostToolUse', { ...session, ...result })).toMatch(/"stdout":"\{\{GITHUB_TOKEN_\w+\}\}"/);
      expect(user.json(['search', 'rate limit']).hits[0].sessionId).toBe(transcript.sessionId);
      expect(await user.viewerPage()).toContain('<script');
      expect(filesHolding(user.carryonHome, token)).toEqual([]);
      user.json(['uninstall', '--yes']);
      expect([readdirSync(user.claudeDir), readdirSync(join(user.home, '.omp'))]).toEqual([['projects'], []]);
    });

    it.each([['core'], ['shield'], ['gauge'], ['adapter-kit'], ['memory', 'backend-sqlite']].map((names) => [names]))(
      "%s alone runs its README's example, with a native addon only for a backend",
      (names) => {
        const scratch = projectWith(npm, names);
        const modules = join(scratch.project, 'node_modules');
        const readme = readFileSync(join(modules, '@carryon', names[0], 'README.md'), 'utf8');
        const [{ code, promised }] = examplesIn(readme);
        const printed = run(npm.node, [scratch.write('example.js', code)], {
          cwd: scratch.project,
          env: scratch.env,
        });
        expect(promised).not.toEqual([]);
        for (const text of promised) expect(printed).toContain(text);
        const hasAddon = readdirSync(modules, { recursive: true }).some((name) => /\.node$|binding\.gyp$/.test(name));
        expect(hasAddon).toBe(names.length > 1);
      },
    );
  },
);

it("has every entry point load and its types compile, also for the first release's program, with only what the packages depend on", () => {
  const { devDependencies } = manifestOf('.');
  const tools = ['@types/node', 'ai', 'vitest'].map((name) => `${name}@${devDependencies[name]}`);
  // The AI SDK's own declarations need the last, and do not install it.
  const scratch = projectWith(own, LIBRARIES, ...tools, '@types/json-schema@7');
  const entries = LIBRARIES.flatMap((folder) => {
    const { name, exports } = manifestOf(`packages/${folder}`);
    return Object.entries(exports).flatMap(([path, { types }]) => (types ? name + path.slice(1) : []));
  });
  const source = entries.map((entry, index) => `export * as entry${index} from '${entry}';\n`).join('');
  const options = { cwd: scratch.project, env: scratch.env };
  const compiler = [join(ROOT, 'node_modules/typescript/bin/tsc'), '--strict', '--module', 'nodenext'];
  expect(run(own.node, [...compiler, scratch.write('all.ts', source)], options)).toBe('');
  expect(run(own.node, ['all.js'], options)).toBe('');
  const older = ['--module', 'commonjs', '--target', 'es2022', '--esModuleInterop', '--skipLibCheck', '--noEmit'];
  expect(run(own.node, [...compiler.slice(0, 2), ...older, 'all.ts'], options)).toBe('');

  cpSync(join(ROOT, 'test-support/released-program'), join(scratch.project, 'released'), { recursive: true });
  const released = ['--rewriteRelativeImportExtensions', '--skipLibCheck', 'released/main.ts'];
  expect(run(own.node, [...compiler, ...released], options)).toBe('');
  expect(run(own.node, ['released/main.js'], options)).toBe('It all works.\n');
});

it('has doctor find an addon that is missing or was built for another Node, and rebuild it', () => {
  const user = new User(own, tarballs.carryon);
  user.json(['install', 'claude', '--yes']);
  const addon = (...flags) => {
    const { stdout } = user.carryon(['doctor', '--json', ...flags], { env: { ...own.env, ...user.env } });
    return JSON.parse(stdout).checks.find(({ id }) => id === 'addon');
  };
  const built = readdirSync(user.prefix, { recursive: true }).find((name) => name.endsWith('better_sqlite3.node'));
  // Version 13, which later Nodes get, carries its addon for every Node, and so has nothing to rebuild.
  if (!built) return expect(addon().status).toBe('ok');
  if (other) {
    user.switchTo(other);
    expect(addon()).toMatchObject({ fixable: true, text: expect.stringContaining('another version of Node') });
    user.switchTo(own);
  }
  rmSync(join(user.prefix, built));
  expect(addon()).toMatchObject({ status: 'failure', fixable: true });
  expect(addon('--fix')).toMatchObject({ status: 'ok', fixed: 'Rebuilt better-sqlite3.' });
});
