import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { VIEWS } from '../src/server/views/index.ts';
import { browse, follow, lacksChromium, openTab, shows } from './browser.ts';
import { archive, engineIn, Live, transcriptIn } from './live.ts';

/** Puts `secret` wherever a user or an agent can put a text, and gives the addresses of the views that show it. */
async function plant(scratch, secret) {
  scratch.write('SPEC.md', secret);
  scratch.initRepository().git('switch', '-c', `try-${secret}`);
  const live = await new Live(scratch).start(
    'new',
    new Transcript(undefined, { cwd: scratch.project, gitBranch: secret }),
  );
  const { notes, plans, handoffs, history } = live.carryon;
  await live.send('command', { name: 'autopilot', args: 'SPEC.md' });
  scratch.write('.autopilot/TASKS.md', `- [ ] Use ${secret}\n`);
  scratch.git('commit', '--allow-empty', '-m', `Use ${secret}`);

  const file = join(scratch.project, `uses ${secret}.ts`);
  const order = { description: `Try ${secret}`, subagent_type: secret, prompt: `Log in with ${secret}` };
  // Each is cut somewhere: a title, a subject, a long result.
  const atCuts = [105, 185, 285, 7980].map(
    (length) => `${'word '.repeat(length / 5)}${secret} ${'tail '.repeat(length > 1000 ? 1000 : 10)}`,
  );
  await live.turn((said) => {
    for (const text of atCuts) said.user(text).tool('Bash', { command: text }, text);
    said.user(`The quokka uses ${secret}`).reply(`Use \`${secret}\`, as [here](https://example.com/?key=${secret}).`);
    for (const file_path of [file, join(scratch.project, 'login.ts')])
      said.tool('Write', { file_path, content: `login('${secret}')` });
    said.tool('TodoWrite', { todos: [{ content: `Rotate ${secret}`, status: 'pending', activeForm: 'Rotating' }] });
    said
      .tool('ExitPlanMode', { plan: `Ship ${secret}` })
      .tool('Agent', order, secret)
      .compact(secret)
      .reply(secret);
  });
  const helper = new Transcript(live.id, { cwd: scratch.project, isSidechain: true, agentId: 'a1' });
  const folder = join(scratch.root, `in ${secret}`);
  mkdirSync(folder);
  await archive(scratch, helper.user(order.prompt).reply(secret), transcriptIn(folder).user('Another quokka'));
  await history.reject(live.id, `It leaked ${secret}`);
  await handoffs.write({ notes: { next: secret, decisions: [secret], avoid: [secret] } });
  const text = `A quokka. ${secret} [There](https://example.com/${secret})`;
  const { entry } = await notes.create({ title: 'Logging in', text });
  const fields = `title: On ${secret}\nauthor: ${secret}\nstatus: ${secret}\ntags: [quokka]\nref: [${secret}.ts]\nsee: [${secret}]`;
  scratch.write('.carryon/knowledge/notes/by-hand.md', `---\n${fields}\n---\n${text}`);
  scratch.write('.carryon/knowledge/notes/broken.md', `---\ntitle: *${secret}\n---\n`);
  scratch.write('.carryon/handoffs/broken.md', `---\nsession: *${secret}\n---\n`);
  const plan = await plans.create({ title: 'Logging in', text, steps: [secret] });
  await plans.revise(plan.id, { text, why: secret });
  const first = await live.relay();
  await live.turn((said) => said.edit(file).reply(secret));

  const project = `project/${(await live.carryon.place()).project}`;
  return [
    '',
    'search?q=quokka',
    ...[first, live.id].flatMap((id) => ['', '/baton', '/injections'].map((tab) => `session${tab}?id=${id}`)),
    ...['', 'handoffs', 'files', 'knowledge', 'plans', 'shield', 'autopilot'].map((tab) => `${project}/${tab}`),
    `${project}/knowledge?id=${entry.id}`,
    `${project}/knowledge?id=team:notes/by-hand`,
    `${project}/plans?id=${plan.id}`,
    `event?id=${first}`,
    'session?id=nothing',
  ];
}

describe.skipIf(lacksChromium())('a planted secret', { timeout: 240_000 }, () => {
  it('is masked as soon as a file in a subfolder holds it', async () => {
    const [scratch, password] = [new Scratch(), madeUpPassword()];
    scratch.write('deploy/live/README.md', '');
    const said = transcriptIn(scratch.project).user('Log in').reply(`I used ${password} for it.`);
    await archive(scratch, said);
    const { page } = await browse(scratch, `session?id=${said.sessionId}`);
    await shows(page, password);
    scratch.write('deploy/live/.env', `DATABASE_PASSWORD=${password}\n`);
    await page.reload();
    expect(await page.getByText('I used').textContent()).toMatch(/^I used \{\{\w+\}\} for it/);
  });

  it('is in no name or tag that was made from it, and a file that it names keeps its changes', async () => {
    const scratch = new Scratch().initRepository();
    // Letters alone, and none that could spell a word.
    const password = [...randomBytes(10)].map((byte) => 'bcdfghjk'[byte % 8] + 'LMNPQRSV'[byte >> 5]).join('');
    const { notes } = engineIn(scratch);
    await notes.create({ title: `Use ${password}`, text: 'A quokka.', tags: [password] });
    await archive(
      scratch,
      transcriptIn(scratch.project)
        .user('Keep it')
        .edit(join(scratch.project, `${password}.txt`)),
    );
    scratch.write('.env', `DATABASE_PASSWORD=${password}\n`);
    const { page, url, received } = await browse(scratch, 'search?q=quokka');
    await follow(page, 'Use {{');
    await shows(page, 'Updated');
    await openTab(page, url, 'knowledge');
    await shows(page, 'Use {{');
    expect.soft(new RegExp(`.{0,80}${password}`, 'i').exec(await received())?.[0]).toBeUndefined();
    await follow(page, 'Files');
    await follow(page, '.txt');
    expect(await page.locator('article :is(.card, .empty)').innerText()).toContain('Keep it');
  });

  it('is in no page and no reply, whether its shape gives it away or a file that is written later', async () => {
    const scratch = new Scratch();
    const [token, password] = [madeUpToken(), madeUpPassword()];
    // Nothing knows the password yet, so it is stored as it is.
    const paths = await plant(scratch, `${token}.${password}`);
    const { page, url, received } = await browse(scratch, 'search?q=quokka');
    for (const part of ['option', '.rows'])
      await page.locator(part, { hasText: password }).first().waitFor({ state: 'attached' });
    const before = (await received()).length;
    await page.goto('about:blank');
    scratch.write('deploy/live/.env', `DATABASE_PASSWORD=${password}\n`);

    const asked = new Set();
    page.on('request', (request) => asked.add(/\/data\/(\w+)/.exec(request.url())?.[1]));
    const settled = () => page.locator('main:has(h1):not(:has(.loading, div.chart))').waitFor();
    const pages = [];
    for (const path of paths) {
      await page.goto(url + path);
      await settled();
      const closed = page.locator(':is(.fold:not([open]) > summary, button:text("Show all of it"))');
      while (await closed.evaluateAll((all) => all.map((each) => each.click()).length)) {
        await page.evaluate(() => new Promise((done) => setTimeout(requestAnimationFrame, 0, done)));
        await settled();
      }
      if (path.endsWith('/files')) {
        await page.getByRole('link', { name: 'login.ts' }).click();
        await shows(page, 'login(');
      }
      pages.push(await page.content());
    }
    const id = /id=(.*)/.exec(paths[2])[1];
    for (const path of [`session?id=${id}`, `conversation?id=${id}&stretch=0`, `heading?id=${token}`])
      await page.goto(`${url}data/${path}`);

    expect(Object.keys(VIEWS).filter((name) => !asked.has(name))).toEqual([]);
    const replies = await received();
    /** Either end of a secret, as a cut may leave it, with what stands before. */
    const around = (text, secret) =>
      [secret.slice(4, 12), secret.slice(-8)]
        .map((part) => text.toLowerCase().indexOf(part.toLowerCase()))
        .flatMap((index) => (index < 0 ? [] : text.slice(Math.max(0, index - 150), index + 20)));
    expect(around(replies + pages, token)).toEqual([]);
    expect(around(replies.slice(before) + pages, password)).toEqual([]);
    expect(pages.filter((each) => each.includes('{{GITHUB_TOKEN_')).length).toBeGreaterThan(15);
  });
});
