import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { madeUpToken } from '../test-support/secrets.ts';
import { Omp, shell } from './rig/omp.ts';
import { until } from './rig/terminal.ts';

const BUILT = fileURLToPath(new URL('../packages/adapter-omp/dist/plugin', import.meta.url));

async function isMasking(omp) {
  const token = madeUpToken();
  return !(await omp.headless(`Log in with ${token}`))[0].raw.includes(token);
}

it("is managed by omp's own commands, and does nothing once it is turned off or removed", async () => {
  const omp = await Omp.create();
  expect(JSON.parse((await omp.run('plugin', 'list', '--json')).stdout).npm).toMatchObject([
    { name: 'carryon', enabled: true },
  ]);
  await omp.run('plugin', 'disable', 'carryon');
  expect(await isMasking(omp)).toBe(false);
  await omp.run('plugin', 'enable', 'carryon');
  omp.env.CARRYON_DISABLE = '1';
  expect(await isMasking(omp)).toBe(false);
  delete omp.env.CARRYON_DISABLE;
  expect([omp.json(['status']).store.events, await isMasking(omp)]).toEqual([0, true]);

  omp.json(['uninstall', '--yes']);
  expect([(await omp.run('plugin', 'list')).stdout.includes('carryon'), await isMasking(omp)]).toEqual([false, false]);
});

it("takes no settings from the project's .env, which omp loads into its own environment", async () => {
  const omp = await Omp.create();
  omp.write('.env', 'CARRYON_DISABLE=1\nNODE_OPTIONS="--require ./missing.js"\n');
  expect([await isMasking(omp), omp.json(['sessions']).sessions.length]).toEqual([true, 1]);
});

it('is installed in the profile that the environment names', async () => {
  const omp = await Omp.create({ install: false });
  omp.json(['install', 'omp', '--yes'], { env: { OMP_PROFILE: 'work' } });
  const lists = [await omp.run('--profile', 'work', 'plugin', 'list'), await omp.run('plugin', 'list')];
  expect(lists.map(({ stdout }) => stdout.includes('carryon'))).toEqual([true, false]);
});

it('masks nothing for the model while the shield is left off, and still masks the archive', async () => {
  const omp = await Omp.create({ install: false });
  omp.json(['install', 'omp', '--without', 'shield', '--yes']);
  expect(await isMasking(omp)).toBe(false);
  expect(omp.json(['search', 'log in']).hits[0].snippet).toContain('{{GITHUB_TOKEN_');
  omp.json(['install', 'omp', '--with', 'shield', '--yes']);
  expect(await isMasking(omp)).toBe(true);
});

it('works when it is installed for the project alone', async () => {
  const omp = await Omp.create({ install: false });
  omp.json(['install', 'omp', '--scope', 'project', '--yes']);
  expect([await isMasking(omp), omp.git('status', '--short'), omp.json(['doctor']).ok]).toEqual([true, '', true]);
  omp.json(['uninstall', '--yes']);
  expect(await isMasking(omp)).toBe(false);
});

it('linked by hand, starts nothing until a session does, and finds its engine on the PATH', async () => {
  const omp = await Omp.create({ install: false });
  omp.putOnPath('carryon', CLI);
  await omp.run('plugin', 'link', BUILT);
  // This loads every extension, and calls its factory.
  await omp.run('models');
  expect(existsSync(omp.carryonHome) ? readdirSync(omp.carryonHome) : []).toEqual([]);

  await omp.headless('Add rate limiting to the API');
  expect(omp.json(['sessions']).sessions).toMatchObject([{ title: 'Add rate limiting to the API' }]);
});

it('says once that the engine speaks another version, and goes on masking', async () => {
  const omp = await Omp.create();
  const extension = join(omp.home, '.omp/plugins/carryon/extension.js');
  omp.write(extension, readFileSync(extension, 'utf8').replace('PROTOCOL_VERSION = 1', 'PROTOCOL_VERSION = 0'));
  const [rpc, token] = [await omp.connect(), madeUpToken()];
  await rpc.turn('Look around', [shell('true')]);
  expect((await rpc.turn(`Log in with ${token}`))[0].text).toContain('{{GITHUB_TOKEN_MASKED}}');
  expect(rpc.notices().filter((notice) => notice.includes('engine'))).toEqual([
    expect.stringMatching(/speaks protocol 0.*run `carryon install` again/),
  ]);
});

it('keeps its engine, and says nothing, when the user interrupts a tool call', async () => {
  const omp = await Omp.create();
  const terminal = await omp.open();
  omp.model.script([shell('/bin/sleep 30')]);
  await terminal.type('Wait for the build to finish');
  await until(
    () => omp.processes(/^\/bin\/sleep/).length > 0,
    () => terminal.screen(),
  );
  const engines = omp.engines();
  await terminal.press('Escape');
  await omp.waitForEnd(terminal, 'sleep');
  await omp.turn(terminal, 'Try it another way then');
  expect([terminal.screen().includes('carryon:'), omp.engines()]).toEqual([false, engines]);
  await omp.exit(terminal);
  expect(omp.carryon(['replay', '--print']).stdout).toContain('Interrupted: /bin/sleep 30');
});
