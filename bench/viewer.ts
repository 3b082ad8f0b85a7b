import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Browser, chromium } from 'playwright-core';
import { Transcript } from '../test-support/transcript.ts';
import { type Figure, median, range, typical } from './figure.ts';
import { CLI, inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

const SMALL = 500;
const LARGE = 50_000;
const PAIRS = 7;
/** A prompt, four calls with their results, and a reply. */
const EVENTS_A_TURN = 10;
const LAST_WORDS = 'That was the last of it.';

/** Archives a session of so many events, and gives the address of its last. */
function recordSession(place: Workplace, events: number): string {
  const transcript = new Transcript(undefined, { cwd: place.project });
  const turns = events / EVENTS_A_TURN;
  for (const turn of range(turns)) {
    const file_path = join(place.project, `src/${turn % 200}.ts`);
    const text = place.text();
    transcript
      .user(`Please tidy part ${turn}, and run its tests`)
      .tool('Read', { file_path }, text)
      .tool('Edit', { file_path, old_string: text.slice(0, 300), new_string: text.slice(100, 500) })
      .tool('Bash', { command: `npm test -- ${turn}` }, place.text())
      .tool('Bash', { command: 'git status --short' }, ` M ${file_path}`)
      .reply(turn === turns - 1 ? LAST_WORDS : `Part **${turn}** is tidy, and its tests pass.`);
  }
  place.carryon(['ingest', transcript.save(join(place.home, `${events}.jsonl`))]);
  return `session?id=${transcript.sessionId}&at=${events}`;
}

/** Runs in the page. It notes when the last event is first in the window, and when the chart is first drawn. */
const WATCH = `
  const times = {};
  window.timed = new Promise(function look(done, fail) {
    const last = document.querySelector('.target');
    const isShown = last?.textContent.includes(${JSON.stringify(LAST_WORDS)}) && last.getBoundingClientRect().top < innerHeight;
    if (isShown) times.event ??= performance.now();
    if (document.querySelector('polyline')) times.chart ??= performance.now();
    if (times.event && times.chart) done(times);
    else if (performance.now() > 120000) fail(new Error('The session did not open.'));
    else requestAnimationFrame(() => look(done, fail));
  });`;

/** Each opening has a new viewer and a new tab, so that nothing is cached. */
async function open(browser: Browser, { project, env }: Workplace, path: string) {
  const viewer = spawn(process.execPath, [CLI, 'ui'], { cwd: project, env });
  const page = await browser.newPage();
  try {
    const [url] = await once(createInterface(viewer.stdout), 'line');
    await page.addInitScript(WATCH);
    await page.goto(url + path);
    return await page.evaluate<{ event: number; chart: number }>('timed');
  } finally {
    await page.close();
    viewer.kill();
    await once(viewer, 'exit');
  }
}

export function benchViewer(): Promise<Figure[]> {
  return inScratchFolder(async (home) => {
    const place = new Workplace(home);
    const [short, long] = [recordSession(place, SMALL), recordSession(place, LARGE)];
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
    const pairs: Record<'small' | 'large', Awaited<ReturnType<typeof open>>>[] = [];
    try {
      await open(browser, place, short);
      for (const _ of range(PAIRS))
        pairs.push({ small: await open(browser, place, short), large: await open(browser, place, long) });
    } finally {
      await browser.close();
    }
    const ratios = (moment: 'event' | 'chart') =>
      typical(pairs.map(({ small, large }) => large[moment] / small[moment]));
    const unit = '× with 500';
    return [
      { name: 'Opening 50,000 events at the last', ...ratios('event'), unit, target: '2 or less' },
      { name: 'Until their chart is drawn too', ...ratios('chart'), unit },
      { name: 'Opening 500 events at the last', value: median(pairs.map(({ small }) => small.event)), unit: 'ms' },
    ];
  });
}
