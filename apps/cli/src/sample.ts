import type { Action, Event, Outcome } from '@carryon/core';

const at = '2026-03-02T10:15:00.000Z';

function call(id: string, tool: string, action: Action, outcome: Outcome = 'ok', text = ''): Event[] {
  return [
    { id: `${id}-call`, at, kind: 'call', tool, action },
    { id, at, kind: 'result', call: `${id}-call`, outcome, text },
  ];
}

/** A made-up session, for showing a baton to someone who has no sessions yet. */
export const SAMPLE_EVENTS: Event[] = [
  {
    id: 's1',
    at,
    kind: 'prompt',
    text: 'Checkout charges twice when the payment times out. Fix it, but do not change the public API.',
  },
  ...call('s2', 'Read', { type: 'read', paths: ['/home/dev/shop/src/gateway.ts'] }),
  { id: 's3', at, kind: 'decision', question: 'Where should idempotency keys be kept?', answer: 'In the orders table' },
  {
    id: 's4',
    at,
    kind: 'tasks',
    changes: [
      { key: '1', title: 'Send an idempotency key with each charge', status: 'done' },
      { key: '2', title: 'Reuse the key when a charge is retried', status: 'active' },
      { key: '3', title: 'Backfill keys for open orders', waitsFor: ['2'] },
    ],
  },
  ...call('s5', 'Edit', { type: 'edit', paths: ['/home/dev/shop/src/checkout.ts'] }),
  { id: 's5-reply', at, kind: 'reply', text: 'Each charge now sends an idempotency key. Retries are next.' },
  { id: 's6', at, kind: 'prompt', text: 'Add a test for the retry too, and show me the migration before you run it.' },
  ...call('s7', 'Write', { type: 'edit', paths: ['/home/dev/shop/test/retry.test.ts'] }),
  ...call(
    's8',
    'Bash',
    { type: 'command', command: 'npm test' },
    'error',
    'FAIL test/retry.test.ts: expected 1 charge, got 2',
  ),
  {
    id: 's9',
    at,
    kind: 'reply',
    text: 'The new test fails because retry() builds a fresh request. I will pass it the stored key.',
  },
];
