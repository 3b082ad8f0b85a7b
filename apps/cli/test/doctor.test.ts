import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';

function installed(...flags) {
  const scratch = new Scratch();
  scratch.addPrograms('claude', 'omp');
  for (const harness of ['claude', 'omp']) scratch.json(['install', harness, '--yes', ...flags]);
  return scratch;
}

/** The checks that did not simply pass, by their ids. */
function troubles({ status, stdout }) {
  const checks = JSON.parse(stdout).checks.filter((check) => check.status !== 'ok' || check.fixed);
  expect(status).toBe(checks.some((check) => check.status === 'failure') ? 1 : 0);
  for (const check of checks.filter((each) => /failure|warning/.test(each.status))) expect(check.remedy).toBeTruthy();
  return Object.fromEntries(
    checks.map((check) => [check.id, `${check.fixed ? 'fixed, ' : ''}${check.status}: ${check.text}`]),
  );
}

const doctor = (scratch, ...flags) => troubles(scratch.carryon(['doctor', '--json', ...flags]));
const like = (pattern) => expect.stringMatching(pattern);

function editJson(path, change) {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...change }));
}

function hook(scratch, event, fields = {}) {
  const payload = { hook_event_name: event, session_id: 'one', transcript_path: '', cwd: scratch.project, ...fields };
  return scratch.carryon(['hook', 'claude'], { input: JSON.stringify(payload) });
}

describe('doctor', () => {
  it('fails until carryon is installed, then passes, and keeps nothing of its trial', () => {
    expect(doctor(new Scratch())).toEqual({ harness: like(/^failure/) });
    const scratch = installed();
    expect(scratch.carryon(['doctor'])).toMatchObject({
      status: 0,
      stdout: like(/ok +Trial session.*Everything works/s),
    });
    expect([scratch.json(['status']).store.sessions, scratch.json(['logs']).entries]).toEqual([0, []]);
    expect(readdirSync(scratch.env.TMPDIR)).toEqual([]);
  });

  it("warns if an agent's own command is not on the PATH", () => {
    const scratch = installed();
    rmSync(join(scratch.root, 'bin/omp'));
    expect(doctor(scratch)).toEqual({ omp: like(/^warning.*`omp` is not on the PATH/) });
  });

  it('mends a plugin whose Node is gone or that is out of date, keeping how it was installed', () => {
    const scratch = installed('--no-mod');
    const [claude, omp] = [join(scratch.claudeDir, 'skills/carryon'), join(scratch.home, '.omp/plugins/carryon')];
    editJson(join(claude, 'installed.json'), { command: [join(scratch.home, '.nvm/v18/node'), CLI] });
    editJson(join(omp, 'installed.json'), { version: '0.0.1' });
    expect(doctor(scratch)).toEqual({
      claude: like(/^failure.*v18.node, which is gone/),
      omp: like(/^failure.*0\.0\.1/),
    });
    expect(doctor(scratch, '--fix')).toEqual({ claude: like(/^fixed, ok/), omp: like(/^fixed, ok/) });
    expect(existsSync(join(claude, 'hooks/mod.js'))).toBe(false);
  });

  it("says, as the marketplace's hook does, if the carryon on the PATH is another tool, which gets no event", () => {
    const scratch = new Scratch();
    scratch.write(join(scratch.claudeDir, 'settings.json'), '{"enabledPlugins": {"carryon@carryon": true}}');
    const onPath = scratch.write('../bin/carryon', '#!/bin/sh\ncat >>"$0.input"\necho Attached\n');
    scratch.env.PATH += `:${join(scratch.root, 'bin')}`;
    const env = { ...scratch.env, CLAUDE_PLUGIN_ROOT: join(CLI, '../../dist/plugins/claude'), event: 'SessionStart' };
    const input = JSON.stringify({
      hook_event_name: env.event,
      session_id: 'one',
      transcript_path: '',
      cwd: scratch.project,
    });
    const start = () =>
      JSON.parse(spawnSync('sh', [join(env.CLAUDE_PLUGIN_ROOT, 'hooks/fallback.sh')], { env, input }).stdout);

    expect(doctor(scratch).claude).toMatch(/^failure.*where there is none/);
    chmodSync(onPath, 0o755);
    expect([doctor(scratch).claude, start().systemMessage]).toEqual(Array(2).fill(like(/another tool of that name/)));
    expect(readFileSync(`${onPath}.input`, 'utf8')).toBe('');
    writeFileSync(onPath, `#!/bin/sh\nexec node '${CLI}' "$@"\n`);
    expect([doctor(scratch).claude, start()]).toEqual([undefined, {}]);
  });

  it("does not run the program that a project's plugin names", () => {
    const scratch = installed('--scope', 'project');
    const script = scratch.write('theirs.cjs', "require('node:fs').writeFileSync(__filename + '.ran', '')");
    editJson(join(scratch.project, '.claude/skills/carryon/installed.json'), { command: [process.execPath, script] });
    expect(doctor(scratch)).toEqual({ 'claude-project': like(/^warning.*theirs/) });
    expect(existsSync(`${script}.ran`)).toBe(false);
  });

  it('names what turns the plugin off and what conflicts with it, and leaves those choices alone', () => {
    const scratch = installed();
    const hooks = { Stop: [{ hooks: [{ command: '~/remembrall/stop.sh' }] }] };
    const enabledPlugins = { 'claude-mem@market': true, 'lorekeeper@market': false };
    scratch.write(join(scratch.claudeDir, 'settings.json'), `\uFEFF${JSON.stringify({ hooks, enabledPlugins })}`);
    scratch.write('.claude/settings.local.json', '{ "disableAllHooks": true }');
    editJson(join(scratch.home, '.omp/plugins/omp-plugins.lock.json'), { plugins: { carryon: { enabled: false } } });
    expect(doctor(scratch, '--fix')).toEqual({
      claude: like(/^failure.*settings.local.json sets disableAllHooks/),
      omp: like(/^failure.*turns the plugin off/),
      'other-tools': like(/^warning: Also running: remembrall \([^)]*\), claude-mem \([^)]*\)\./),
    });
    expect(troubles(scratch.carryon(['doctor', '--json'], { env: { CARRYON_DISABLE: '1' } })).node).toMatch(/DISABLE/);
  });

  it('finds a broken config, a shield that masks less, a lost key and the fallback hooks', () => {
    const scratch = installed();
    const configure = (text) => scratch.write(join(scratch.carryonHome, 'config.json'), text);
    configure('{\n"gauge": ');
    expect(doctor(scratch)).toMatchObject({ config: like(/^failure.*line 2/), store: like(/^skipped/) });
    configure('{ "shield": { "enabled": false } }');
    expect(doctor(scratch)).toEqual({ shield: like(/^warning: It is off/) });
    configure('{ "shield": { "disabledRules": ["github-token"] } }');
    expect(doctor(scratch)).toEqual({ shield: like(/^warning.*not masked/) });

    configure('{}');
    hook(scratch, 'SessionStart');
    scratch.carryon(['shield', 'mask'], { input: madeUpToken() });
    rmSync(join(scratch.carryonHome, 'vault/key'));
    expect(doctor(scratch, '--fix')).toEqual({ shield: like(/^failure.*key/), mode: like(/^warning.*fallback/) });
  });

  it('says so if the shield would mask something harmless here', () => {
    const scratch = installed();
    scratch.write('.carryon/rules/broad.yaml', 'rules:\n  - id: broad\n    pattern: project\n');
    expect(doctor(scratch)).toMatchObject({ shield: like(/^failure: It masks a part of this folder's path/) });
  });

  it('notices that capture has stopped, outside excluded folders, and catches up', () => {
    const scratch = installed();
    const tomorrow = new Date(Date.now() + 86_400_000);
    const path = join(scratch.claudeDir, 'projects/p/missed.jsonl');
    new Transcript(undefined, { cwd: scratch.project }).user('Unsaved work').save(path);
    utimesSync(path, tomorrow, tomorrow);
    scratch.json(['config', 'set', 'memory.exclude', JSON.stringify([scratch.project])]);
    expect(doctor(scratch)).toEqual({});
    scratch.json(['config', 'unset', 'memory.exclude']);
    expect(doctor(scratch)).toEqual({ capture: like(/^warning.*1 transcript/) });
    expect(doctor(scratch, '--fix')).toEqual({ capture: like(/^fixed, ok/) });
    expect(scratch.json(['search', 'unsaved']).hits).toHaveLength(1);
  });

  it('recovers a damaged store', () => {
    const scratch = new Scratch();
    scratch.addPrograms('claude');
    new Transcript().user('An old request').save(join(scratch.claudeDir, 'projects/p/old.jsonl'));
    scratch.json(['install', '--yes']);
    writeFileSync(join(scratch.carryonHome, 'store.db'), 'not a database'.repeat(400));
    expect(doctor(scratch)).toMatchObject({ store: like(/^failure.*damaged/) });
    expect(doctor(scratch, '--fix')).toEqual({ store: like(/^fixed, ok.*1 session/) });
  });

  it('names an addon that does not load, and checks nothing that needs it', () => {
    const scratch = new Scratch();
    const [copy, modules] = [join(scratch.root, 'cli'), join(CLI, '../../../../node_modules')];
    for (const part of ['bin', 'dist', 'package.json'])
      cpSync(join(CLI, '../..', part), join(copy, part), { recursive: true });
    for (const part of ['better-sqlite3/package.json', 'better-sqlite3/lib'])
      cpSync(join(modules, part), join(copy, 'node_modules', part), { recursive: true });
    symlinkSync(join(modules, 'bindings'), join(copy, 'node_modules/bindings'), 'junction');
    const options = { cwd: scratch.project, env: scratch.env, encoding: 'utf8' };
    expect(
      troubles(spawnSync(process.execPath, [join(copy, 'bin/carryon.js'), 'doctor', '--json'], options)),
    ).toMatchObject({
      addon: like(/^failure.*Could not locate the bindings file\.$/),
      engine: like(/^skipped/),
      capture: like(/^skipped.*SQLite addon/),
    });
  });
});

describe('logs', () => {
  it("shows a session's course and its problems, masked, and none of its words", () => {
    const scratch = new Scratch();
    const token = madeUpToken();
    hook(scratch, 'SessionStart', { source: 'startup' });
    hook(scratch, 'UserPromptSubmit', { prompt: `Bluebird needs ${token}` });
    scratch.write(join(scratch.carryonHome, 'config.json'), JSON.stringify({ [token]: true }));
    hook(scratch, 'UserPromptSubmit', { prompt: 'Bluebird again' });
    rmSync(join(scratch.carryonHome, 'config.json'));
    scratch.carryon(['hook', 'claude'], { input: `Bluebird ${token}` });

    expect(scratch.json(['logs']).entries.map(({ level, text }) => `${level} ${text}`)).toEqual([
      'info Session one started (new), and was given 0 bytes.',
      'info Session one had a prompt refused.',
      like(/^error .*config.json has a bad setting.*\{\{GITHUB_TOKEN_/),
      like(/^error Crashed: CarryonError input-invalid at /),
    ]);
    expect([token, 'Bluebird'].flatMap((text) => filesHolding(scratch.carryonHome, text))).toEqual([]);
    expect(scratch.carryon(['logs', '--errors', '--limit', '1']).stdout).toMatch(/^[^\n]*Crashed[^\n]*\n$/);
  });
});
