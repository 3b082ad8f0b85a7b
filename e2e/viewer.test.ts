import { describe, expect, it } from 'vitest';
import { browse, follow, lacksChromium, openTab, shows, soon } from '../apps/viewer/test/browser.ts';
import { withPostgres } from '../test-support/postgres-suite.ts';
import { madeUpToken } from '../test-support/secrets.ts';
import { Claude, injections } from './rig/claude.ts';
import { Omp, shell, write } from './rig/omp.ts';
import { bash, call } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const TASK = 'Add rate limiting to the API, and never touch the billing module';

const given = (page) => page.locator('section pre').allTextContents();

describe.skipIf(lacksChromium())('the viewer, on what the real clients recorded', () => {
  it.each(['mod', 'hooks'])("follows a relay on Claude Code's %s, while the successor is open", async (mode) => {
    const claude = await Claude.create(mode);
    const token = madeUpToken();
    claude.write('app.conf', `token=${token}\n`);
    const terminal = await claude.open();
    await claude.turn(terminal, TASK, [bash('cat app.conf'), claude.writes('limiter.ts', 'export const most = 5;\n')]);
    claude.model.script([claude.writes('limiter.test.ts'), { text: 'The tests are in.' }]);
    await terminal.type('/carryon:relay');
    if (mode === 'hooks') {
      await terminal.waitFor('Your work is saved');
      await claude.clear(terminal);
      await terminal.type('continue');
    }
    await claude.waitForEnd(terminal, 'The tests are in.');
    // The client writes a turn's last words only after it has told of the turn's end.
    await until(
      () => claude.json(['ingest']) && claude.json(['search', '"The tests are in"']).hits.length > 0,
      () => 'The turn was not archived.',
    );

    const { page, url, trouble, received, stop } = await browse(claude);
    await shows(page, 'The tests are in.');
    await openTab(page, url, 'handoffs');
    await shows(page, 'open now');
    expect([await page.locator('.chain').count(), await page.locator('.chain > li').count()]).toEqual([1, 2]);
    await follow(page, 'Sessions');
    await follow(page, `Continued: ${TASK}`);
    await shows(page, 'limiter.test.ts');
    await follow(page, 'Injected by carryon');
    await shows(page, 'A whole baton from a handoff');
    expect(await given(page)).toContain(injections(claude.mainRequests().at(-1))[0]);
    if (mode === 'mod') await shows(page, 'The context was cleared to make room');
    await follow(page, 'Its source');
    for (const subject of ['cat app.conf', 'limiter.ts'])
      await page.locator('.call summary', { hasText: subject }).click();
    await shows(page, 'token={{GITHUB_TOKEN_');
    expect(await page.locator('ins').textContent()).toBe('+ export const most = 5;\n');
    expect([trouble, (await received()).includes(token.slice(4))]).toEqual([[], false]);
    await stop();
  });

  it("has omp's subagents at their call, and its compaction with the baton that followed", async () => {
    const omp = await Omp.create({ config: { compaction: { keepRecentTokens: 10, methodOrder: ['soft'] } } });
    const terminal = await omp.open();
    const tasks = [
      { name: 'Writer', task: 'Document the limits' },
      { name: 'Counter', task: 'Count the endpoints' },
    ];
    await omp.turn(terminal, TASK, [write('limiter.ts'), shell('true')]);
    await terminal.type('/compact');
    await until(
      () => omp.json(['status']).receipts.length === 1,
      () => terminal.screen(),
    );
    omp.model.script([write('docs/limits.md'), call('yield', { data: 'written' })], tasks[0].task);
    omp.model.script([shell('echo seventeen'), call('yield', { data: 'counted' })], tasks[1].task);
    const [request] = await omp.turn(terminal, 'Have helpers do the rest', [
      call('task', { context: 'A shop.', tasks }),
    ]);
    await omp.exit(terminal);

    const { page, trouble, stop } = await browse(omp);
    await follow(page, TASK);
    await shows(page, '1 compaction');
    const folds = page.locator('.call:has-text("task") ~ .subagent > details > summary');
    await soon(async () => (await folds.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ')).sort()).toEqual([
      'subagent Counter Count the endpoints 2 calls',
      'subagent Writer Document the limits 2 calls',
    ]);
    expect(await page.locator('.call:has(+ .subagent) strong').textContent()).toBe('task');
    await folds.filter({ hasText: 'Writer' }).click();
    await page.locator('.subagent .call', { hasText: 'docs/limits.md' }).waitFor();
    await follow(page, 'Injected by carryon');
    await shows(page, 'A whole baton after compaction');
    expect([await given(page), trouble]).toEqual([expect.arrayContaining([injections(request)[0]]), []]);
    await stop();
  });

  withPostgres('with a server', (server) => {
    it("leads from a colleague's baton, and from a search, to the handoff that they shared", async () => {
      const urls = await server().createTeams({ acme: ['ann', 'bob'] });
      const [ann, bob] = [await Claude.create('mod'), await Claude.create('mod')];
      bob.git('fetch', ann.project, 'main');
      bob.git('reset', '--hard', 'FETCH_HEAD');
      ann.json(['team', 'join', urls.ann]);
      bob.json(['team', 'join', urls.bob]);
      const token = madeUpToken();
      await ann.headless(TASK, [
        ann.writes('limiter.ts'),
        bash(`carryon handoff --next 'Wire the throttle in, with ${token}' && carryon team share handoff`),
      ]);
      await bob.headless('Take over from Ann', [bash('carryon replay'), bob.writes('app.ts')]);

      const { page, url, received, stop } = await browse(bob);
      await openTab(page, url, 'handoffs');
      await shows(page, 'shared with you');
      expect(await page.locator('.chain > li > a').allTextContents()).toEqual([TASK, 'Take over from Ann']);
      await follow(page, 'began with a baton');
      await follow(page, 'Its source');
      await shows(page, 'A shared handoff');
      await shows(page, `Author: ${new URL(urls.ann).username}`);
      await page.goto(`${url}search?q=throttle`);
      await page.getByRole('listitem').filter({ hasText: 'shared by' }).getByRole('link').first().click();
      await shows(page, "From your team's server");
      await shows(page, 'Wire the throttle in');
      for (const secret of [token.slice(4), server().password]) expect(await received()).not.toContain(secret);
      await stop();
    });
  });
});
