import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { CLI } from '../../../test-support/scratch.ts';

const CHROMIUM = process.env.CHROMIUM ?? '/usr/bin/chromium';
const PATIENCE_MS = 30_000;

/** Whether the tests that need a browser must be skipped. It says so if they must, and under NO_SKIPS=1 it fails. */
export function lacksChromium() {
  if (existsSync(CHROMIUM)) return false;
  if (process.env.NO_SKIPS === '1') throw new Error('Chromium is not installed, and NO_SKIPS=1 allows no skip.');
  process.stderr.write('Skipping the tests that need Chromium: it is not installed. CHROMIUM can name it.\n');
  return true;
}

/** Runs `carryon ui` until the test ends. */
export async function serve(scratch, cwd = scratch.project) {
  const child = spawn(process.execPath, [CLI, 'ui'], { cwd, env: scratch.env });
  const exit = once(child, 'exit');
  const stop = async () => {
    child.kill();
    await exit;
  };
  onTestFinished(stop);
  const [url] = await once(createInterface(child.stdout), 'line');
  return { url, child, exit, stop };
}

/** The tests of a file share one browser. */
let launched;
afterAll(async () => (await launched)?.close());

/** A page on the viewer. `trouble` gathers errors, refusals by the policy, dialogs and requests for anything else. */
export async function browse(scratch, path = '', { cwd = scratch.project, ...options } = {}) {
  launched ??= chromium.launch({ executablePath: CHROMIUM });
  const { url, ...server } = await serve(scratch, cwd);
  const page = await (await launched).newPage(options);
  onTestFinished(() => page.close());
  page.setDefaultTimeout(PATIENCE_MS);
  const [trouble, answers] = [[], []];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
  page.on('dialog', (dialog) => trouble.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.url().startsWith(url) || trouble.push(`request: ${request.url()}`));
  page.on('response', (response) => answers.push(response.text().catch(() => '')));
  await page.goto(url + path);
  return { page, url, trouble, received: async () => (await Promise.all(answers)).join('\n'), ...server };
}

export const follow = (page, name) => page.getByRole('main').getByRole('link', { name }).first().click();
export const shows = (page, text) => page.getByRole('main').getByText(text).first().waitFor();
export const soon = (read) => expect.poll(read, { timeout: PATIENCE_MS });

/** Opens a tab of the project that the viewer was started in. */
export async function openTab(page, url, tab) {
  const { here } = await (await fetch(`${url}data/projects`)).json();
  await page.goto(`${url}project/${here.project}/${tab}`);
}

/** Whether the reader can see an element: it is in the window, and the bar at the top does not cover it. */
export const isInView = (locator) =>
  locator.evaluate((element) => {
    const { top } = element.getBoundingClientRect();
    return top >= document.querySelector('header').offsetHeight && top < innerHeight - 10;
  });

/** The rules of WCAG 2.1 AA that the page breaks, with where. */
export async function violations(page) {
  await page.evaluate(axe.source);
  const found = await page.evaluate(
    `axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], preload: false })`,
  );
  return found.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
