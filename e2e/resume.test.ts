import { expect, it } from 'vitest';
import { browse, follow, lacksChromium, openTab, shows } from '../apps/viewer/test/browser.ts';
import { madeUpToken } from '../test-support/secrets.ts';
import { CLAUDE, Claude, injections } from './rig/claude.ts';
import { Codex, patch, shell } from './rig/codex.ts';
import { bash, leaks, placeholderOf, readIn } from './rig/steps.ts';
import type { Terminal } from './rig/terminal.ts';

const TASK = 'Find why the deploy fails, and never touch the billing module';
const CLAUDE_FOUND = 'The cause is that the gateway listens on port 48213, while deploy.conf names 8080.';
const CODEX_FOUND = 'The port is mended, but the certificate for harbour-west expired on Monday.';

/** The arguments of the command that carryon offers. A harness may break its line anywhere. */
async function offeredIn(terminal: Terminal, harness: string): Promise<string[]> {
  await terminal.waitFor(new RegExp(`--\\s*in\\s+${harness}`));
  const [, id = ''] = /carryonresume([\da-f-]{36})--in/.exec(terminal.screen().replace(/\s/g, '')) ?? [];
  return ['resume', id, '--in', harness];
}

it('carries a task from Claude Code to Codex and back, at the usage limit of each', async () => {
  const claude = await Claude.create('mod');
  const codex = await Codex.create({ install: true, beside: claude });
  claude.putOnPath('claude', CLAUDE);
  const token = madeUpToken();
  claude.write('app.conf', `token=${token}\n`);

  const first = await claude.open();
  claude.model.script([
    bash('cat app.conf'),
    (request) => ({
      ...bash('test -f deploy.conf'),
      text: `${CLAUDE_FOUND} It needs token=${placeholderOf(request, 'token')}.`,
    }),
    { status: 400, text: 'Your credit balance is too low to access the Anthropic API.' },
  ]);
  await first.type(TASK);
  const toCodex = await offeredIn(first, 'codex');
  await claude.exit(first);

  codex.model.script([
    (request) => patch(`*** Add File: deploy.conf\n+token=${placeholderOf(request, 'token')}`),
    { ...shell('true'), text: CODEX_FOUND },
    { status: 429, stopReason: 'usage_limit_reached' },
  ]);
  const second = codex.carryonInTerminal(toCodex);
  const toClaude = await offeredIn(second, 'claude');
  await codex.waitForEnd(second, 'hit your usage limit');
  await codex.exit(second);
  const [arrived] = codex.mainRequests();
  expect(injections(arrived)).toHaveLength(1);
  for (const text of [TASK, CLAUDE_FOUND]) expect(injections(arrived)[0]).toContain(text);
  expect(arrived?.text).toContain('The user wants to carry on from an earlier session');
  expect(readIn(codex, 'deploy.conf')).toBe(`token=${token}\n`);

  const before = claude.model.requests.length;
  claude.model.script([{ text: 'Back again.' }]);
  const third = claude.carryonInTerminal([...toClaude, '--', '--permission-mode', 'acceptEdits']);
  await claude.waitForEnd(third, 'Back again.');
  await claude.exit(third);
  const [returned] = claude.mainRequests(before);
  expect(injections(returned)).toHaveLength(1);
  for (const text of [TASK, CLAUDE_FOUND, CODEX_FOUND, '- deploy.conf', 'Handoff 2 in a chain'])
    expect(injections(returned)[0]).toContain(text);

  const reopened = codex.carryonInTerminal(['resume', toClaude[1] ?? '', '--', '--no-daemon']);
  await reopened.waitFor(/certificate for harbour-west[\s\S]*default ·/);
  await codex.exit(reopened);
  expect([...leaks(claude, { token }), ...leaks(codex, { token })]).toEqual([]);

  if (lacksChromium()) return;
  const { page, url, trouble, received, stop } = await browse(claude);
  await shows(page, `carryon resume ${toClaude[1]}`);
  expect(await page.locator('.work .badge').allTextContents()).toEqual(expect.arrayContaining(['claude', 'codex']));
  await openTab(page, url, 'handoffs');
  await shows(page, 'began with a baton');
  expect([await page.locator('.chain').count(), await page.locator('.chain > li').count()]).toEqual([1, 3]);
  await follow(page, TASK);
  await follow(page, 'Carried on in a later session');
  await shows(page, CODEX_FOUND);
  await page.locator('summary', { hasText: 'deploy.conf' }).click();
  expect(await page.locator('ins').textContent()).toMatch(/^\+ token=\{\{GITHUB_TOKEN_/);
  await follow(page, 'Injected by carryon');
  await shows(page, 'A whole baton on request');
  expect(await page.locator('section pre').allTextContents()).toContain(injections(arrived)[0]);
  expect([trouble, (await received()).includes(token.slice(4))]).toEqual([[], false]);
  await stop();
});
