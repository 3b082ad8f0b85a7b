import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { CLI } from '../../../test-support/scratch.ts';

const CHROMIUM = process.env.CHROMIUM ?? '/usr/bin/chromium';

/** Whether the tests that need a browser must be skipped. It says so if they must, and under NO_SKIPS=1 it fails. */
export function lacksChromium() {
  if (existsSync(CHROMIUM)) return false;
  if (process.env.NO_SKIPS === '1') throw new Error('Chromium is not installed, and NO_SKIPS=1 allows no skip.');
  process.stderr.write('Skipping the tests that need Chromium: it is not installed. CHROMIUM can name it.\n');
  return true;
}

/** Runs `carryon ui` until the test ends. */
export async function serve(scratch) {
  const child = spawn(process.execPath, [CLI, 'ui'], { cwd: scratch.project, env: scratch.env });
  const exit = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exit;
  });
  const [url] = await once(createInterface(child.stdout), 'line');
  return { url, child, exit };
}

/** A page on the viewer. `trouble` gathers errors, refusals by the policy, dialogs and requests for anything else. */
export async function browse(scratch, options = {}) {
  const { url, ...server } = await serve(scratch);
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  page.setDefaultTimeout(20_000);
  const [trouble, answers] = [[], []];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
  page.on('dialog', (dialog) => trouble.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.url().startsWith(url) || trouble.push(`request: ${request.url()}`));
  page.on('response', (response) => answers.push(response.text().catch(() => '')));
  await page.goto(url);
  return { page, url, trouble, received: async () => (await Promise.all(answers)).join('\n'), ...server };
}

/** The rules of WCAG 2.1 AA that the page breaks, with where. */
export async function violations(page) {
  await page.evaluate(axe.source);
  const found = await page.evaluate(
    `axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], preload: false })`,
  );
  return found.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
