import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { browse, follow, lacksChromium, openTab, shows, soon } from './browser.ts';
import { archive, engineIn, Live, transcriptIn } from './live.ts';

const TASK = 'Make webhooks retry with backoff';
const QUEUE = 'Put the failed deliveries in a queue that a worker drains every minute';
const TIMER = 'Give each failed delivery a timer of its own, and keep those in memory';
const AGAIN = 'Write down how many times a delivery is tried before it is given up';

async function atWork(scratch = new Scratch().initRepository()) {
  const live = await new Live(scratch).start();
  await live.turn((said) => said.user(TASK).edit(`${scratch.project}/send.ts`).reply('Half of it is done.'));
  return { scratch, live };
}

const tree = (scratch) =>
  scratch
    .carryon(['handoff', 'list', '--tree'])
    .stdout.match(/^[└├│ ]*[\da-f-]{36}/gm)
    .join('\n');

describe.skipIf(lacksChromium())('work across sessions', () => {
  it('is one chain, while a successor works with nothing typed and after it has crashed', async () => {
    const { scratch, live } = await atWork();
    const first = await live.relay();
    const { page, url } = await browse(scratch);
    const chains = () => page.locator('.chain').evaluateAll((all) => all.map(({ children }) => children.length));
    await openTab(page, url, 'handoffs');
    await soon(chains).toEqual([2]);
    await shows(page, 'open now');
    expect(tree(scratch)).toBe(`${first}\n└ ${live.id}`);

    await live.turn((said) => said.edit(`${scratch.project}/queue.ts`).reply('Only the jitter is left.'));
    await live.kill();
    const third = await new Live(scratch).start();
    await third.turn((said) => said.edit(`${scratch.project}/jitter.ts`));
    await third.exit();
    await page.reload();
    await soon(chains).toEqual([3]);
    expect(tree(scratch)).toBe(`${first}\n└ ${live.id}\n  └ ${third.id}`);
  });

  it('puts two that took over from one session under it, though that was active last', async () => {
    const { scratch, live } = await atWork();
    const { transcript } = live;
    const first = await live.relay();
    await live.turn((said) => said.user(QUEUE).reply('Queued.'));
    await live.exit();
    const other = await new Live(scratch).start();
    await (await other.carryon.handoffs.find(first)).deliver(other.id);
    await other.turn((said) => said.user(TIMER).reply('Timed.'));
    await other.exit();
    const again = await new Live(scratch).start('resume', transcript);
    await again.turn((said) => said.user(AGAIN).reply('Back.'));
    await again.exit();

    const { page, url } = await browse(scratch);
    await openTab(page, url, 'handoffs');
    const titles = (within) => page.locator(`${within} > li > a`).allTextContents();
    await soon(() => titles('.rows > li > .chain')).toEqual([AGAIN]);
    expect(await titles('.chain .chain')).toEqual([QUEUE, TIMER]);
    expect(tree(scratch)).toBe(`${first}\n├ ${live.id}\n└ ${other.id}`);

    const lineEnd = await page
      .locator('.chain > li')
      .first()
      .evaluate((part) => {
        const { top, height } = getComputedStyle(part, '::after');
        return part.getBoundingClientRect().top + Number.parseFloat(top) + Number.parseFloat(height);
      });
    expect.soft(lineEnd).toBeGreaterThanOrEqual((await page.locator('.chain .chain').first().boundingBox()).y);
    for (const path of ['', `session?id=${first}`]) {
      await page.goto(url + path);
      await soon(() => page.getByRole('link', { name: 'Carried on' }).allTextContents()).toEqual([
        expect.stringContaining('Put the failed deliveries'),
        expect.stringContaining('Give each failed delivery'),
      ]);
    }
  });

  it('says what was handed on, and has of each successor only its own title and notes', async () => {
    const { scratch, live } = await atWork();
    const todos = [{ content: 'Alert on the last failure', status: 'pending', activeForm: 'Alerting' }];
    await live.turn((said) => said.tool('TodoWrite', { todos }).reply('One is left.'));
    await live.carryon.handoffs.write({ notes: { failed: ['A fixed `delay`'] } });
    await live.relay();
    await live.turn((said) => said.edit(`${scratch.project}/jitter.ts`).reply('The jitter is in.'));
    await live.carryon.handoffs.write({ notes: { failed: ['Full jitter'] } });
    const { page, url } = await browse(scratch);
    const card = await page.getByRole('article').filter({ hasText: 'Carried on' }).innerText();
    expect.soft(card).toMatch(/Handed on\s+To do: Alert on the last failure/);
    await openTab(page, url, 'handoffs');
    await shows(page, 'Full jitter');
    expect.soft(await page.locator('.chain > li > a').allTextContents()).toEqual([TASK, `Continued: ${TASK}`]);
    expect(await page.locator('dd').allTextContents()).toEqual(['A fixed delay', 'Full jitter']);
  });

  it('is marked wherever it is told of, once the user has rejected it', async () => {
    const { scratch, live } = await atWork();
    await live.exit();
    await live.carryon.history.reject(live.id, 'Retries hid the real fault');
    const { page, url } = await browse(scratch);
    const project = `project/${(await live.carryon.place()).project}`;
    const doubts = () => page.locator('.doubt').allTextContents();
    const paths = ['', `session?id=${live.id}`, `${project}/handoffs`, `${project}/files?path=send.ts`];
    for (const path of paths) {
      await page.goto(url + path);
      await shows(page, TASK);
      expect.soft(await doubts(), path).toEqual(['REJECTED by the user: Retries hid the real fault']);
    }
    scratch.json(['reject', live.id, '--undo']);
    await page.goto(url + paths[1]);
    await shows(page, TASK);
    expect(await doubts()).toEqual([]);
  });

  it("names a relayed session, and shows a handoff's notes, the relay's prompt and the baton", async () => {
    const { scratch, live } = await atWork();
    await live.carryon.handoffs.write({ notes: { next: 'Add the jitter', failed: ['A fixed delay'] } });
    const first = await live.relay();
    await live.turn((said) => said.edit(`${scratch.project}/jitter.ts`).reply('The jitter is in.'));
    const { page, url } = await browse(scratch);
    await openTab(page, url, '');
    await follow(page, `Continued: ${TASK}`);
    expect(scratch.carryon(['sessions']).stdout).toContain(`Continued: ${TASK}`);
    await follow(page, 'Injected by carryon');
    await shows(page, 'The context was cleared to make room');
    await openTab(page, url, 'handoffs');
    await shows(page, 'Add the jitter');
    await shows(page, 'A fixed delay');

    await page.goto(`${url}session/baton?id=${first}`);
    const printed = scratch.carryon(['replay', '--session', first, '--print']).stdout;
    expect((await page.locator('pre').textContent()).trim()).toBe(printed.trim());
  });

  it('keeps the receipt of a baton whose session is forgotten, and says what became of that', async () => {
    const { scratch, live } = await atWork();
    const first = await live.relay();
    await live.turn((said) => said.user('Now the alerts').reply('Done.'));
    scratch.json(['forget', '--session', first, '--yes']);
    const { page, received } = await browse(scratch, `session/injections?id=${live.id}`);
    await shows(page, 'A whole baton from a handoff');
    await shows(page, 'Its text went');
    await follow(page, 'Its source');
    await shows(page, 'You had it forgotten');
    expect(await received()).not.toContain(TASK);
  });

  it('has nothing of a forgotten session after Back', async () => {
    const { scratch, live } = await atWork();
    const { page } = await browse(scratch, `session?id=${live.id}`);
    await shows(page, 'Half of it is done.');
    await page.getByRole('link', { name: 'carryon', exact: true }).click();
    await shows(page, '1 session');
    scratch.json(['forget', '--session', live.id, '--yes']);
    await page.goBack();
    await page.getByRole('alert').waitFor();
    expect(await page.content()).not.toContain(TASK);
  });

  it("leads from a teammate's baton to the handoff that they shared", async () => {
    const { scratch, live } = await atWork();
    await live.carryon.handoffs.write({ share: true, notes: { next: 'Add the jitter' } });
    scratch.git('add', '.carryon');
    scratch.git('commit', '-m', 'Hand off');
    const teammate = new Scratch();
    teammate.git('clone', scratch.project, '.');
    const theirs = await new Live(teammate).start();
    await (await theirs.carryon.handoffs.find(live.id)).deliver(theirs.id);
    await theirs.turn((said) => said.user('go on').reply('Going on.'));
    const { page } = await browse(teammate, `session/injections?id=${theirs.id}`);
    await follow(page, 'Its source');
    await shows(page, 'A shared handoff');
    await shows(page, 'Add the jitter');
  });

  it("says that an autopilot run was cut off, shows its prompts, and leaves a file's name alone", async () => {
    const scratch = new Scratch();
    scratch.write('SPEC.md', 'Retry webhooks.');
    scratch.initRepository().git('switch', '-c', 'night');
    const live = await new Live(scratch).start();
    await live.send('command', { name: 'autopilot', args: 'SPEC.md' });
    scratch.write('.autopilot/TASKS.md', '- [ ] Export it from __init__.py, **soon**\n');
    await live.turn((said) => said.edit(scratch.write('send.py', 'retry()')).reply('One is done.'));
    await live.kill();
    const { page, url } = await browse(scratch);
    await openTab(page, url, 'autopilot');
    await shows(page, 'Open tasks');
    const report = await page.getByRole('main').innerText();
    for (const text of ['Autopilot: Cut off', 'carryon autopilot resume', 'from __init__.py, soon'])
      expect.soft(report).toContain(text);
    await page.goto(`${url}session/injections?id=${live.id}`);
    await shows(page, 'carryon autopilot, loop 2 of');
  });

  it('counts a private key once, and an allowed value not at all', async () => {
    const scratch = new Scratch();
    const { shield } = engineIn(scratch);
    const key = (type, options) =>
      generateKeyPairSync(type, options).privateKey.export({ type: 'pkcs8', format: 'pem' });
    const tokens = [1, 2, 3, 4, 5].map(() => madeUpToken());
    const [allowed] = await shield.mask([...tokens, key('rsa', { modulusLength: 2048 })]);
    await shield.allow(allowed);
    const { page, url } = await browse(scratch);
    await openTab(page, url, 'shield');
    await shows(page, /^5 secrets masked/);
    expect(await page.getByRole('row', { name: 'private-key' }).count()).toBe(1);

    await shield.mask(key('rsa', { modulusLength: 1024 }) + key('ec', { namedCurve: 'P-256' }));
    await page.reload();
    await shows(page, /^7 secrets masked/);
    expect(scratch.carryon(['shield', 'list']).stdout.match(/private-key/g)).toHaveLength(3);
  });
});

describe.skipIf(lacksChromium())('the home page', () => {
  it('says what to do about an empty archive, and then what came of each piece of work and how to resume it', async () => {
    const scratch = new Scratch();
    const { page } = await browse(scratch);
    await shows(page, 'carryon ingest');
    await shows(page, 'carryon install');

    const todos = [{ content: 'Alert on the last failure', status: 'pending', activeForm: 'Alerting' }];
    const open = transcriptIn('/srv/shop/api').user(TASK).tool('TodoWrite', { todos }).reply('They retry five times.');
    await archive(scratch, open, transcriptIn('/srv/blog/api').user('Fix the feed').reply('The feed is valid.'));
    await page.reload();
    const card = await page.getByRole('article').filter({ hasText: TASK }).innerText();
    for (const text of ['shop/api', 'They retry five times.', 'To do: Alert on the last failure'])
      expect(card).toContain(text);
    expect(card).toContain(`carryon resume ${open.sessionId}`);
    await shows(page, 'The feed is valid.');
  });

  it('tells two projects of one name apart', async () => {
    const scratch = new Scratch();
    await archive(scratch, ...['shop', 'blog'].map((name) => transcriptIn(`/srv/${name}/api`).user(`Fix ${name}`)));
    const { page } = await browse(scratch, 'search');
    const names = () => page.getByLabel('Project').getByRole('option').allTextContents();
    await soon(names).toEqual(expect.arrayContaining(['shop/api', 'blog/api']));
  });
});
