/** The made-up project of the docs' examples: two past sessions, one that was killed in mid-task, and the next. */
import { join } from 'node:path';
import type { Transcript } from '../transcript.ts';
import { madeUp, type Tour } from './tour.ts';

const secret = (name: string, length: number) => madeUp(name).toString('base64').replace(/\W/g, '').slice(0, length);

const FILES = {
  '.gitignore': '.env\n',
  '.env': `PORT=3000
DATABASE_URL=postgres://shop:${secret('database', 20)}@localhost:5432/shop
GITHUB_TOKEN=${['ghp', secret('github', 36)].join('_')}
`,
  '.claude/knowledge/entries/20260301-090000-dev-refunds.md': '# Refunds take five days\n',
  'SPEC.md': '# Gift cards\n',
  'deploy.sh': 'npm run migrate\nnpm run release\n',
  'src/basket.js': `// Adds up a basket.
const TAX = 0.2;

exports.total = (items) => {
  const sum = items.reduce((cents, item) => cents + item.price, 0);
  return sum;
};
`,
  // It declares no symbols. Parsing has a time limit, so a baton that listed some could differ on a busy machine.
  'src/checkout.js': `// Charges an order, and retries after a timeout.
exports.charge = (order) => gateway.post({ amount: order.total });
exports.retry = (order) => exports.charge({ total: order.total });
`,
};

/** Returns what the session after the kill got as it started: a notice for the user, and a baton for the agent. */
export async function openShop(tour: Tour): Promise<{ notice: string; baton: string }> {
  for (const [path, content] of Object.entries(FILES)) tour.write(path, content);
  tour.write('../.codex/config.toml', '');
  tour.must('git init');
  commit(tour, 'Open the shop', '2026-03-02T09:00:00Z');
  mendDeploy(tour);
  addTax(tour);
  tour.must('git switch -c double-charge');
  const session = tour.transcript('checkout', () => tour.now(), { gitBranch: 'double-charge' });
  await tour.killedDuring(session, () => beginOnCheckout(tour, session));
  const answer = JSON.parse(await tour.killedDuring(tour.transcript('next', () => tour.now())));
  return { notice: answer.systemMessage, baton: answer.hookSpecificOutput.additionalContext };
}

function commit(tour: Tour, subject: string, at: string): string {
  const env = { GIT_AUTHOR_DATE: at, GIT_COMMITTER_DATE: at };
  return tour.must(`git add -A && git commit -m '${subject}'`, { env });
}

function edit(tour: Tour, session: Transcript, path: string, before: string, after: string): void {
  tour.write(path, tour.read(path).replace(before, after));
  session.tool('Edit', { file_path: join(tour.project, path), old_string: before, new_string: after });
}

function mendDeploy(tour: Tour): void {
  const session = tour
    .transcript('deploy', () => Date.parse('2026-03-03T14:20:00Z'))
    .user('Staging is stuck again. Get it out.')
    .tool('Bash', { command: 'sh deploy.sh' }, 'Error: lock timeout on table "orders"', { error: true })
    .reply('The worker keeps a transaction open.');
  edit(tour, session, 'deploy.sh', 'npm run migrate', 'npm run worker:stop\nnpm run migrate');
  const subject = 'Stop the worker before migrating';
  session
    .tool('Bash', { command: 'sh deploy.sh', description: 'Deploy to staging' }, 'Released to staging.')
    .tool('Bash', { command: `git commit -am '${subject}'` }, commit(tour, subject, '2026-03-03T14:20:00Z'))
    .reply('The deploy timed out because the worker held a lock. It is now stopped first.');
  tour.save(session);
}

function addTax(tour: Tour): void {
  const session = tour
    .transcript('tax', () => Date.parse('2026-03-09T11:05:00Z'))
    .user('Add tax to the total.')
    .tool('Read', { file_path: join(tour.project, '.env') }, FILES['.env'])
    .reply('Rounding once, at the end, keeps the cents right.');
  edit(tour, session, 'src/basket.js', 'return sum;', 'return Math.round(sum * (1 + TAX));');
  const tests = { command: 'npx playwright test --project chromium', description: 'Run the browser tests' };
  session
    .tool('Bash', tests, '12 passed')
    .tool('Bash', { command: "git commit -am 'Add tax'" }, commit(tour, 'Add tax', '2026-03-09T11:05:00Z'))
    .reply('The total now includes 20% tax.');
  tour.save(session);
}

function beginOnCheckout(tour: Tour, session: Transcript): void {
  const todos = [
    { content: 'Send an idempotency key with each charge', status: 'completed' },
    { content: 'Reuse the key on a retry', status: 'in_progress' },
  ];
  session.user('Checkout charges twice after a timeout. Fix it, but keep the public API.');
  edit(tour, session, 'src/checkout.js', 'amount: order.total', 'amount: order.total, key: order.id');
  session
    .tool('TodoWrite', { todos })
    .tool('Bash', { command: 'npm test' }, 'FAIL test/retry.test.js: expected 1 charge, got 2', { error: true })
    .reply('retry() drops the order id, so the second charge has no key.');
}
