import { expect, it } from 'vitest';
import { madeUpToken } from '../test-support/secrets.ts';
import { Claude, injections } from './rig/claude.ts';
import { lastResult, Omp, shell, write } from './rig/omp.ts';
import { bash, call, leaks, placeholderOf, readIn, strayNotices } from './rig/steps.ts';

const TASK = 'Set up the staging and live deployments, and never touch the billing module';
const IN_OMP = 'Go on, and name the live one after its region';

it('carries a task from Claude Code to omp and back, with its handoff, archive, knowledge and placeholders', async () => {
  const claude = await Claude.create('mod');
  const omp = await Omp.create({ beside: claude });
  const token = madeUpToken();
  claude.write('app.conf', `token=${token}\ngateway=harbour-48213\n`);

  const first = await claude.open();
  const begun = await claude.turn(first, TASK, [
    bash('cat app.conf'),
    (request) => claude.writes('staging.conf', placeholderOf(request, 'token')),
    bash("carryon note record --title 'Staging sleeps at night' --what 'Staging is stopped from 22:00'"),
    (request) => bash(`carryon handoff --next 'Write live.conf with token=${placeholderOf(request, 'token')}'`),
  ]);
  const placeholder = placeholderOf(begun.at(-1), 'token');
  await first.waitFor('carryon: A secret was masked (GITHUB_TOKEN)');
  await claude.exit(first);

  const second = await omp.open();
  await second.waitFor('was carried over from the handoff of your Claude Code session');
  const [arrived, , searched] = await omp.turn(second, IN_OMP, [
    (request) => write('live.conf', placeholderOf(request, 'token')),
    call('carryon_search', { query: 'gateway harbour' }),
    call('carryon_record', { title: 'Live needs two approvals', what: 'A live release waits for two reviewers' }),
    shell("carryon handoff --next 'Add the canary' --decision 'Regions go in the name'"),
  ]);
  for (const text of [TASK, '- staging.conf', `token=${placeholder}`, 'Staging sleeps at night'])
    expect(injections(arrived).join()).toContain(text);
  expect([arrived.raw.includes('48213'), lastResult(searched).includes('harbour-48213')]).toEqual([false, true]);
  await omp.exit(second);

  const [returned, , found] = await claude.turn(await claude.open(), 'continue', [
    claude.writes('canary.conf', placeholder),
    call('mcp__carryon__search', { query: 'live region', kind: 'prompt' }),
  ]);
  for (const text of [TASK, IN_OMP, '- staging.conf', '- live.conf', 'Add the canary', 'Live needs two approvals'])
    expect(injections(returned).join()).toContain(text);
  expect(injections(found).at(-1)).toMatch(/\(prompt, .*name the live one/);

  expect(['staging.conf', 'live.conf', 'canary.conf'].map((path) => readIn(claude, path))).toEqual([
    token,
    token,
    token,
  ]);
  expect(claude.json(['sessions']).sessions.map(({ harness }) => harness)).toEqual(['claude', 'omp', 'claude']);
  expect([...leaks(claude, { token }), ...leaks(omp, { token })]).toEqual([]);
  expect([...strayNotices(claude), ...strayNotices(omp)]).toEqual([]);
});
