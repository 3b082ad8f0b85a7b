import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Transcript } from '../../../test-support/transcript.ts';
import { ActedSession } from './acted-session.ts';

const CART = `export function total(items) {
  const sum = items.reduce((all, item) => all + item.price, 0)
  return sum
}

export const settings = { currency: 'EUR', places: 2 }
`;

/**
 * Has the sessions `cart`, `tax` and `rate` edit a file in a real repository, where it is also reformatted, renamed to
 * `lib/basket.js` and rebased.
 */
export function workedRepository(scratch) {
  const read = (path) => readFileSync(join(scratch.project, path), 'utf8');
  const commit = (message) => {
    scratch.git('add', '-A');
    scratch.git('commit', '-m', message);
  };
  const sessions = ['cart', 'tax', 'rate'].map((id) => new Transcript(id, { cwd: scratch.project }));
  const [cart, tax, rate] = sessions;
  const edit = (session, path, old_string, new_string) => {
    const file_path = scratch.write(path, read(path).replace(old_string, new_string));
    session.tool('Edit', { file_path, old_string, new_string });
  };

  scratch.git('init');
  scratch.git('checkout', '-b', 'trunk');
  cart
    .user('Make a cart that sums its items')
    .tool('Write', { file_path: scratch.write('src/cart.js', CART), content: CART });
  commit('Add a cart');
  scratch.git('checkout', '-b', 'feature');

  tax.user('Add tax to the total').reply('Rounding once, at the end, keeps the cents right.');
  edit(tax, 'src/cart.js', '  return sum\n', '  return Math.round(sum * (1 + TAX))\n');
  edit(tax, 'src/cart.js', 'export function total(items) {', 'const TAX = 0.2\n\nexport function total(items) {');
  tax
    .tool('Bash', { command: 'npm test' }, 'Error: connect ECONNREFUSED 127.0.0.1:5432', { error: true })
    .tool('Bash', { command: 'docker compose up -d db' })
    .tool('Bash', { command: 'npm test' }, '3 passed')
    .tool('Bash', { command: 'git commit -am "Add tax"' })
    .reply('Totals now have tax.');
  commit('Add tax');

  const formatted = read('src/cart.js')
    .replace(/(\)|0\.2)$/gm, '$1;')
    .replace("{ currency: 'EUR', places: 2 }", '{\n  currency: "EUR",\n  places: 2,\n};');
  scratch.write('src/cart.js', formatted);
  commit('Format');
  scratch.write('lib/.keep', '');
  scratch.git('mv', 'src/cart.js', 'lib/basket.js');
  commit('Rename');
  rate.user('The tax rate has gone up');
  edit(rate, 'lib/basket.js', 'TAX = 0.2', 'TAX = 0.25');
  commit('Raise the rate');

  scratch.git('checkout', 'trunk');
  scratch.write('README.md', 'A shop\n');
  commit('Describe the shop');
  scratch.git('checkout', 'feature');
  scratch.git('rebase', 'trunk');
  scratch.write('lib/basket.js', `// This line was written by hand.\n${read('lib/basket.js')}`);
  commit('Upstream notice');

  for (const session of sessions) session.save(join(scratch.claudeDir, 'projects/p', `${session.sessionId}.jsonl`));
  scratch.json(['ingest']);
  return {
    lineOf: (text) =>
      read('lib/basket.js')
        .split('\n')
        .findIndex((line) => line.includes(text)) + 1,
  };
}

/** Asks each question about a {@link workedRepository}. */
export function expectAnswers(scratch, { lineOf }) {
  const [{ sessionId, request }] = scratch.json(['why', `lib/basket.js:${lineOf('Math.round')}`]).origins;
  expect([sessionId, request.text]).toEqual(['tax', 'Add tax to the total']);
  expect(scratch.carryon(['fixes', '-'], { input: 'Error: connect ECONNREFUSED 127.0.0.1:6543\r\n' }).stdout).toContain(
    'session tax got past it by running `docker compose up -d db`',
  );
  expect(scratch.carryon(['how', 'start', 'docker', 'db']).stdout).toMatch(/^- docker compose up -d db\n.*root/);
  expect(scratch.carryon(['digest', '--since', 'yesterday', '--all']).stdout).toContain(
    'session tax\n  Asked: Add tax to the total\n    → Totals now have tax.',
  );
}

/** Has a new session of a {@link workedRepository} meet an error that an earlier one got past. */
export function expectKnownFix(scratch) {
  const failure = {
    tool_name: 'Bash',
    tool_input: { command: 'npm test' },
    error: 'Error: connect ECONNREFUSED ::1:5432',
  };
  expect(new ActedSession(scratch).hook('PostToolUseFailure', failure)).toContain('running `docker compose up -d db`');
}
