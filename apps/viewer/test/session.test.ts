import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { browse, follow, isInView, lacksChromium, openTab, shows, soon } from './browser.ts';
import { archive, transcriptIn } from './live.ts';

const range = (length) => Array.from({ length }, (_, index) => index);

async function reading(transcript, { others = [], path = `session?id=${transcript.sessionId}`, ...options } = {}) {
  const scratch = new Scratch();
  await archive(scratch, transcript, ...others);
  return { scratch, ...(await browse(scratch, path, options)) };
}

function steps(transcript, count) {
  for (const step of range(count)) transcript.user(`Step ${step}`).tool('Bash', { command: 'make' }).reply('Done.');
  return transcript;
}

const launch = (name) => ({
  description: `Check the ${name}`,
  subagent_type: 'Explore',
  prompt: `Look into the ${name}.`,
});

describe.skipIf(lacksChromium())('a session', () => {
  it('has each subagent at its call, named and folded, and leaves them out of the chart', async () => {
    const main = transcriptIn('/w/api').user('Survey the shop').reply('I will ask two helpers.');
    // Their files are read in the order opposite to that of their calls.
    const helpers = ['totals', 'taxes'].map((name, index) => {
      main.tool('Agent', launch(name), `The ${name} are fine.`);
      const helper = new Transcript(main.sessionId, { cwd: '/w/api', isSidechain: true, agentId: `a${9 - index}` });
      helper.user(launch(name).prompt);
      for (const step of range(20))
        helper.tool('Bash', { command: `grep ${step}` }, step === 7 ? `${name} wombat` : 'ok');
      return helper;
    });
    main.reply('Both are fine.');
    const { page } = await reading(main, { others: helpers.reverse() });
    const rows = () => page.locator('.event:not(.prompt, .reply), .subagent').allInnerTexts();
    await soon(async () => (await rows()).map((row) => row.replace(/\s+/g, ' '))).toEqual([
      'Agent Check the totals',
      'subagent Explore Check the totals 20 calls',
      'Agent Check the taxes',
      'subagent Explore Check the taxes 20 calls',
    ]);
    expect(await page.locator('.event').last().innerText()).toContain('Both are fine.');
    expect(await page.locator('polyline').getAttribute('points')).toMatch(/ 100,[\d.]+$/);

    await page.keyboard.type('/"taxes wombat"\n');
    await follow(page, 'Survey the shop');
    await soon(() => isInView(page.locator('.subagent mark', { hasText: 'wombat' }))).toBe(true);
    expect(await page.locator('.subagent > [open] > summary').innerText()).toContain('Check the taxes');
  });

  it('names the task that an update gives only the number of', async () => {
    const main = transcriptIn('/w/api').user('Ship it');
    main.tool('TaskCreate', { subject: 'Sign the body' }, 'Task #1 created successfully');
    steps(main, 60).tool('TaskUpdate', { taskId: '1', status: 'completed' });
    const { page } = await reading(main, { path: `session?id=${main.sessionId}&before=9999` });
    expect(await page.locator('.tasks .subject').last().textContent()).toBe('Sign the body: done');
  });

  it('shows each result once, with its call, however far it is and wherever a page ends', async () => {
    const main = steps(transcriptIn('/w/api'), 49).user('Go').reply('Going.').reply('Now.');
    main.tool('Bash', { command: 'at-the-edge' }, 'the edge has answered');
    main.assistant({ type: 'tool_use', id: 'toolu_slow', name: 'Bash', input: { command: 'slow' } });
    for (const step of range(250)) main.tool('Bash', { command: `quick ${step}` });
    main.user([{ type: 'tool_result', tool_use_id: 'toolu_slow', content: 'at long last' }]).reply('The end.');
    const { page } = await reading(main);
    const rows = new Map();
    while (![...rows.values()].at(-1)?.includes('The end.')) {
      if (rows.size > 0) await follow(page, 'Later');
      const read = () =>
        page.locator('.event').evaluateAll((all) => all.map(({ id, textContent }) => [id, textContent]));
      await soon(async () => (await read()).some(([id]) => !rows.has(id))).toBe(true);
      for (const [command, result] of [
        ['at-the-edge', 'the edge has answered'],
        ['slow', 'at long last'],
      ]) {
        for (const call of await page.locator('.call', { hasText: command }).all()) {
          await call.locator('summary').click();
          await call.getByText(result).waitFor();
        }
      }
      for (const [id, text] of await read()) rows.set(rows.has(id) ? `${id} again` : id, text);
    }
    const holding = (text) => [...rows.values()].filter((row) => row.includes(text)).length;
    expect([rows.size, holding('the edge has answered'), holding('at long last')]).toEqual([403, 1, 1]);
  });

  it('shows the true diff of a long edit, in colour, under its own path', async () => {
    const lines = range(2000).map((number) => `const line${number} = ${number};`);
    const changed = lines.with(1000, 'const middle = "changed";');
    const edit = { old_string: lines.join('\n'), new_string: changed.join('\n') };
    const main = transcriptIn('/w/api')
      .user('Change it')
      .tool('Edit', { file_path: '/w/api/src/a.ts', ...edit });
    const { page } = await reading(main);
    await page.locator('.event summary').click();
    await soon(() => page.locator('del, ins').allTextContents()).toEqual([
      '- const line1000 = 1000;\n',
      '+ const middle = "changed";\n',
    ]);
    const colours = await page
      .locator('ins span')
      .evaluateAll((all) => all.map((each) => getComputedStyle(each).color));
    expect(new Set(colours).size).toBe(3);
  });

  it('heads an edit outside its folder by the whole path', async () => {
    const main = transcriptIn('/w/api').user('Change both').edit('/w/api-client/src/a.ts').edit('/w/api/src/a.ts');
    const { page } = await reading(main);
    await soon(() => page.locator('.subject').allTextContents()).toEqual(['/w/api-client/src/a.ts', 'src/a.ts']);
  });

  it('has signs of replace_all, an image, a rejected plan and rewound turns, and a chart with a scale and values', async () => {
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
    const main = transcriptIn('/w/api').user([{ type: 'text', text: 'Match this' }, image]);
    main.tool('Edit', { file_path: '/w/api/a.css', old_string: 'red', new_string: 'teal', replace_all: true });
    const refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    main.tool('ExitPlanMode', { plan: 'Rewrite it all' }, refusal, { error: true }).reply('Then I will not.');
    const { leaf } = main;
    main.user('Try tables').reply('Tables it is.');
    main.leaf = leaf;
    main.user('Try a grid').reply('A grid it is.');
    const { page } = await reading(main);
    await shows(page, 'A grid it is.');
    const badges = () =>
      page
        .locator('.event .badge')
        .evaluateAll((all) => all.map((each) => `${each.closest('.event').classList[1]}: ${each.textContent}`));
    await soon(badges).toEqual([
      'prompt: with 1 image',
      'call: every occurrence',
      'call: denied',
      'plan: rejected',
      'prompt: rewound',
      'reply: rewound',
    ]);
    expect(await page.locator('.rewound').allInnerTexts()).toEqual([
      expect.stringContaining('Try tables'),
      expect.stringContaining('Tables it is.'),
    ]);

    expect(await page.locator('.chart text').allTextContents()).toEqual(['0', '250', '500', '750', '1K']);
    await page.getByRole('slider').press('Home');
    expect(await page.getByRole('slider').getAttribute('aria-valuetext')).toBe('1,000 tokens at event 2');
    await page.keyboard.press('Enter');
    await shows(page, 'All changes to a.css');
  });

  it('opens at a hit deep in a long result, with the match marked and in view', async () => {
    const output = range(3000).map((line) => `${line === 3 ? 'zebra' : 'plain'} line ${line}`);
    output[1700] = 'a zebra met a quokka';
    const main = steps(transcriptIn('/w/api'), 5).tool('Bash', { command: 'cat log' }, output.join('\n'));
    const { page } = await reading(main, { path: 'search?q=zebra+quokka' });
    await follow(page, 'Step 0');
    await soon(() => isInView(page.locator('.event mark', { hasText: 'quokka' }))).toBe(true);
  });

  it('keeps the place, and what was unfolded, over a reload and over Back', async () => {
    const main = steps(transcriptIn('/w/api'), 30).tool('Bash', { command: 'ls' }, range(60).join('\n'));
    const { page } = await reading(steps(main, 15).user('A landmark'));
    await page.locator('summary', { hasText: 'ls' }).click();
    const mark = page.locator('.event', { hasText: 'Step 2' }).last();
    await mark.evaluate(
      (element) =>
        new Promise((done) => {
          addEventListener('scrollend', done);
          scrollBy(0, element.getBoundingClientRect().top - 333);
        }),
    );
    const top = () => mark.evaluate((element) => Math.round(element.getBoundingClientRect().top / 3) * 3);
    await page.reload();
    await soon(top).toBe(333);
    await page.getByRole('link', { name: 'carryon', exact: true }).dispatchEvent('click');
    await shows(page, 'Recent work');
    await page.goBack();
    await soon(top).toBe(333);
  });

  it('is readable 375 pixels wide, as are the tables and the lists', async () => {
    const scratch = new Scratch();
    const title = 'Make every webhook retry with backoff and jitter';
    const table = `| ${range(9)
      .map((column) => `Column${column}`)
      .join(' | ')} |\n|${'---|'.repeat(9)}\n`;
    const main = transcriptIn(scratch.project).user(title).tool('Bash', { command: 'env' }, madeUpToken()).reply(table);
    await archive(scratch, steps(main, 40));
    const { page, url } = await browse(scratch, `session?id=${main.sessionId}`, {
      viewport: { width: 375, height: 700 },
    });
    const width = () => page.evaluate('document.documentElement.scrollWidth');
    await shows(page, 'Column8');
    expect
      .soft([await width(), await isInView(page.getByRole('navigation', { name: 'Prompts' }))])
      .toEqual([375, true]);
    await openTab(page, url, 'shield');
    await shows(page, 'GITHUB_TOKEN_');
    expect.soft(await width()).toBe(375);
    await openTab(page, url, '');
    const isCut = (link) => link.scrollWidth > link.clientWidth || link.scrollHeight > link.clientHeight;
    expect(await page.getByRole('link', { name: title }).evaluate(isCut)).toBe(false);
  });
});

describe.skipIf(lacksChromium())('search', () => {
  it('reaches every one of 230 sessions', async () => {
    const [first, ...others] = range(230).map((number) => transcriptIn('/w/api').user(`A quokka, number ${number}`));
    const { page } = await reading(first, { others, path: 'search?q=quokka&duplicates=yes' });
    const found = new Set();
    for (const from of [1, 51, 101, 151, 201]) {
      if (from > 1) await follow(page, 'Next page');
      await shows(page, from < 201 ? `Hits ${from} to ${from + 49}, and there are more` : 'Hits 201 to 230 of 230');
      for (const title of await page.locator('.rows > li > a').allTextContents()) found.add(title);
    }
    expect(found.size).toBe(230);
  });

  it("mends a typo, and gives a hit's other side and why to doubt it", async () => {
    const main = transcriptIn('/w/api').user('Why does the reconciliation stall?').reply('It waits for a lock.');
    const { scratch, page, url } = await reading(main);
    scratch.json(['reject', main.sessionId, 'The lock is gone']);
    await page.goto(`${url}search?q=reconcilliation`);
    await shows(page, 'Searched for reconciliation for "reconcilliation"');
    await shows(page, 'REJECTED by the user: The lock is gone');
    await follow(page, 'Answer');
    expect(await page.locator('.target').innerText()).toContain('It waits for a lock.');
  });

  it('shows in each box the value that applies', async () => {
    const { page, url } = await reading(transcriptIn('/w/api').user('A quokka'), { path: 'search?q=quokka' });
    await page.getByLabel('From').fill('2020-01-01');
    await page.getByRole('searchbox', { name: 'Search' }).fill('wombat');
    await page.keyboard.press('Enter');
    await page.getByLabel('From').fill('2021-02-02');
    await page.goBack();
    await soon(() => page.getByLabel('From').inputValue()).toBe('2020-01-01');

    await page.goto(url);
    await follow(page, 'api');
    await page.getByLabel('First prompt').fill('nothing like it');
    await shows(page, 'No session matches.');
    await follow(page, 'Sessions');
    await soon(() => page.getByLabel('First prompt').inputValue()).toBe('');
  });

  it('names the project that applies, though it has no sessions, and says when the viewer has stopped', async () => {
    const { page, url, stop } = await reading(transcriptIn('/w/api').user('A quokka'));
    await openTab(page, url, '');
    await shows(page, 'No session has been recorded here');
    await page.keyboard.type('/quokka\n');
    await shows(page, 'Nothing was found.');
    await soon(() => page.getByLabel('Project').locator(':checked').textContent()).toBe('project');
    await stop();
    await page.goBack();
    await shows(page, 'The viewer has stopped');
  });
});

describe.skipIf(lacksChromium())("a file's page", () => {
  it('has each change, the request for it and what the agent said, the latest first', async () => {
    const edit = (from, to) => ({ file_path: '/w/api/src/a.ts', old_string: from, new_string: to });
    const main = transcriptIn('/w/api').user('Retry the failed webhooks').reply('Once is too few.');
    main.tool('Edit', edit('once()', 'thrice()')).edit('/w/api/lib/src/a.ts');
    main.user('Make it five times, please').reply('Shall I?').user('yes').reply('Five it is.');
    main
      .tool('Edit', edit('thrice()', 'never()'), 'Not found', { error: true })
      .tool('Edit', edit('thrice()', 'five()'));
    const { page } = await reading(main, { path: '' });
    await follow(page, 'api');
    await follow(page, 'Files');
    await follow(page, /^src\/a.ts/);
    await soon(() => page.locator('section :is(h3, blockquote, ins)').allTextContents()).toEqual([
      'Make it five times, please',
      'Five it is.',
      '+ five()\n',
      'Retry the failed webhooks',
      'Once is too few.',
      '+ thrice()\n',
    ]);
  });
});
