import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { startEmbeddingServer } from '../../../test-support/embedding-server.ts';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { browse, follow, lacksChromium, serve, shows, soon, violations } from './browser.ts';
import { furnished } from './furnished.ts';
import { archive, transcriptIn } from './live.ts';

const HOSTILE = [
  '<img src=x onerror=alert(1)><script>alert(2)</script>',
  '[link](javascript:alert(3)) ![picture](http://127.0.0.1:9/x.png)',
].join(' ');

/** Goes through every view, and calls `look` on each once it shows what it should. */
async function tour(page, look) {
  const stops = [
    [undefined, 'carryon resume'],
    ['project', 'Continue'],
    ['Handoffs', 'began with a baton of'],
    ['Files', '1 change'],
    ['send.ts', 'once()'],
    ['Shield', /^\{\{GITHUB_TOKEN_/],
    ['Autopilot', 'git push --force'],
    ['Plans', '1 of 2 steps'],
    ['Reliable delivery', 'Half way.'],
    ['Knowledge', '#webhooks'],
    ['Signing', 'gone.ts'],
    ['Backoff limits', 'At most five.'],
    ['Sessions', 'Continue'],
    ['Continue', 'Carries on an earlier session'],
    ['Baton', 'What a successor would be given'],
    ['Injected by carryon', 'baton after /clear'],
    ['Its source', '1 compaction'],
  ];
  for (const [link, text] of stops) {
    if (link) await follow(page, link);
    await shows(page, text);
    await look();
  }
  await shows(page, 'They retry five times');
  for (const call of await page.locator('.event summary').all()) await call.click();
  await page.locator('ins').waitFor();
  await look();
  await page.getByRole('searchbox', { name: 'Search' }).fill('backoff');
  await page.keyboard.press('Enter');
  await page.locator('mark').first().waitFor();
  await look();
}

describe('the server', () => {
  const status = async (url, headers = {}) => (await once(get(url, { headers }), 'response'))[0].resume().statusCode;

  it("gives out no secret from a file's name, a plan's source or a YAML error", async () => {
    const [scratch, secret] = [new Scratch().initRepository(), madeUpToken()];
    const slug = secret.toLowerCase().replace('_', '-');
    scratch.write(`.carryon/knowledge/notes/use-${slug}.md`, `# Use ${secret}\n`);
    scratch.write('.carryon/knowledge/notes/broken.md', `---\ntitle: *${secret}\n---\n`);
    scratch.write(`.carryon/plans/drop-${slug}/README.md`, `---\ntitle: Drop ${secret}\nsource: ${secret}\n---\n`);
    const { url } = await serve(scratch);
    const data = async (name, query) => (await fetch(`${url}data/${name}?${new URLSearchParams(query)}`)).json();
    const { project } = (await data('projects', {})).here;
    const [knowledge, plans] = [await data('knowledge', { project }), await data('plans', { project })];
    const entry = await data('entry', { project, id: knowledge.entries[0].id });
    const plan = await data('plan', { project, id: plans.plans[0].id });
    expect([entry.entry.title, plan.plan.source]).toEqual([
      expect.stringContaining('{{'),
      expect.stringContaining('{{'),
    ]);
    expect(JSON.stringify([knowledge, plans, entry, plan]).toLowerCase()).not.toContain(slug.slice(4));
  });

  it('still gives the answers that 0.1.0 did', async () => {
    const scratch = new Scratch();
    const transcript = new Transcript(undefined, { cwd: scratch.project })
      .user('Hello')
      .tool('Bash', { command: 'ls' });
    scratch.json(['ingest', transcript.save(scratch.write('../one.jsonl', ''))]);
    const { url } = await serve(scratch);
    const data = async (path) => (await fetch(`${url}data/${path}id=${transcript.sessionId}`)).json();
    expect(await data('session?')).toMatchObject({
      session: { title: 'Hello' },
      prompts: [{ position: 1, text: 'Hello' }],
      points: [{ position: 2, tokens: 1000 }],
      compactions: [],
      relays: [],
      stretch: 200,
    });
    expect(await data('conversation?stretch=0&')).toMatchObject([
      { event: { text: 'Hello', clipped: false } },
      { event: { tool: 'Bash' }, result: { text: 'ok' } },
    ]);
  });

  it('answers only to its token and its own host, and stops on Ctrl-C', async () => {
    const scratch = new Scratch();
    const [{ url, child, exit }, other] = [await serve(scratch), await serve(scratch)];
    const { origin, hostname, port } = new URL(url);
    expect(hostname).toBe('127.0.0.1');
    expect(await status(`${url}data/projects`)).toBe(200);
    expect(await status(`${url}data/projects`, { Host: `rebound.example:${port}` })).toBe(403);
    for (const path of ['/', '/data/projects', `${new URL(other.url).pathname}data/projects`])
      expect(await status(origin + path)).toBe(403);
    expect([await status(`${url}data/session`), await status(`${url}data/session?id=nothing`)]).toEqual([400, 404]);
    expect((await fetch(url)).headers.get('Content-Security-Policy')).toMatch(/^default-src 'none'(?!.*unsafe)/);
    expect(scratch.carryon(['ui', '--port', port])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('EADDRINUSE'),
    });
    child.kill('SIGINT');
    expect(await exit).toEqual([0, null]);
  });
});

describe.skipIf(lacksChromium())('the page', { timeout: 180_000 }, () => {
  it('shows stored text as text in every view, fetches nothing else, and is never sent a secret', async () => {
    const { scratch, secret } = await furnished(HOSTILE);
    const { page, trouble, received } = await browse(scratch);
    let timesShown = 0;
    await tour(page, async () => {
      expect(await page.locator('main :is(img, script, [href^=javascript])').count()).toBe(0);
      if ((await page.getByRole('main').innerText()).includes('<script>alert(2)</script>')) timesShown++;
    });
    expect(timesShown).toBeGreaterThanOrEqual(12);
    expect(trouble).toEqual([]);
    expect(await received()).toContain('{{GITHUB_TOKEN_');
    expect(await received()).not.toContain(secret);
  });

  it('has a link for every view, meets WCAG AA in light and dark, and shows exactly what was injected', async () => {
    const { scratch, second } = await furnished();
    const { page, url } = await browse(scratch);
    const backgrounds = new Set();
    const seen = new Map();
    await tour(page, async () => {
      seen.set(page.url(), await page.title());
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme });
        backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
        expect(await violations(page)).toEqual([]);
      }
    });
    expect([backgrounds.size, seen.size]).toEqual([2, 17]);
    for (const [link, title] of seen) {
      await page.goto(link);
      await soon(() => page.title()).toBe(title);
    }

    await page.goto(`${url}session/injections?id=${second.id}`);
    await shows(page, 'at the start');
    const given = await page.locator('section pre').allTextContents();
    expect(given.length).toBeGreaterThan(1);
    expect(given.reduce((rest, text) => rest.replace(text, ''), second.baton).trim()).toBe('');
  });

  it('says of an event and of an entry that only its meaning is near, as the CLI does', async () => {
    const [scratch, server] = [new Scratch(), await startEmbeddingServer()];
    const embedder = { type: 'endpoint', url: server.url, model: 'small', relatedFrom: 0.8 };
    scratch.write(join(scratch.carryonHome, 'config.json'), JSON.stringify({ memory: { embedder } }));
    scratch.write('.carryon/knowledge/notes/fleet.md', '# Fleet\n\nThe car is blue.');
    await archive(scratch, transcriptIn(scratch.project).user('The car is red'));
    await promisify(execFile)(process.execPath, [CLI, 'reindex'], { cwd: scratch.project, env: scratch.env });
    const { page } = await browse(scratch, 'search?q=automobile');
    await shows(page, '2 hits');
    expect(await page.getByText('near in meaning').count()).toBe(2);
  });

  it('leads by keyboard from a search to its hit among 4,000 events, and draws only a stretch of them', async () => {
    const scratch = new Scratch();
    const transcript = new Transcript(undefined, { cwd: scratch.project });
    for (let turn = 0; turn < 1000; turn++)
      transcript
        .user(`Step ${turn}`)
        .tool('Bash', { command: 'make' }, turn === 432 ? 'a quokka appeared' : 'ok')
        .reply('Done.');
    scratch.json(['ingest', transcript.save(scratch.write('../long.jsonl', ''))]);
    const { page, child, exit } = await browse(scratch);

    await shows(page, '1,000 prompts');
    await page.keyboard.type('/quokka\n');
    expect(await page.locator('mark').textContent()).toBe('quokka');
    const focused = () => page.evaluate('document.activeElement.textContent');
    for (let tabs = 0; tabs < 30 && (await focused()) !== 'Step 0'; tabs++) await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await shows(page, 'a quokka appeared');
    await soon(focused).toContain('a quokka appeared');
    await shows(page, '4,000 events');
    expect(await page.locator('.event').count()).toBe(150);

    await page.getByRole('navigation', { name: 'Prompts' }).getByText('Step 432').waitFor();
    await page.keyboard.press('p');
    expect(await focused()).toBe('Step 432');

    child.kill('SIGINT');
    await exit;
    await follow(page, 'Later');
    expect(await page.getByRole('alert').first().textContent()).toContain('The viewer has stopped');
  });
});
