import { join } from 'node:path';
import { expect } from 'vitest';
import { Transcript } from '../../../test-support/transcript.ts';
import { ActedSession } from './acted-session.ts';

const ERROR = 'Error: could not start application ledger';

/** Ingests the sessions `log` and `rules`, which have something for each way of finding and each kind of unasked line. */
export function ingestPast(scratch) {
  const file_path = join(scratch.project, 'src/vat.ts');
  const noise = Array.from({ length: 500 }, (_, line) => `compiled module${line}`).join('\n');
  const log = new Transcript('log', { cwd: scratch.project })
    .user('Get dialyzer to pass')
    .tool('Bash', { command: 'make check' }, `${noise}\n${ERROR}\n${noise}`, { error: true })
    .tool('Bash', { command: 'make seed' })
    .tool('Bash', { command: 'make check' })
    .tool('Bash', { command: 'pytest' }, 'sh: pytest: command not found', { error: true })
    .tool('Bash', { command: 'uv run pytest' }, '3 passed')
    .tool('Edit', { file_path, old_string: 'round(sum)', new_string: 'sum.toFixed(2)' })
    .reply('That breaks refunds.')
    .tool('Edit', { file_path, old_string: 'sum.toFixed(2)', new_string: 'round(sum)' });
  const rules = new Transcript('rules', { cwd: scratch.project })
    .user('Never edit src/schema.ts by hand. Could we start the ledger application without an error?')
    .reply('The tokenizer now retries webhooks with exponential backoff.');
  scratch.json(['ingest', ...[log, rules].map((each) => each.save(join(scratch.root, `${each.sessionId}.jsonl`)))]);
}

/** Searches what {@link ingestPast} stored by a typo, a cut word and a pasted error. */
export function expectFinding(scratch) {
  expect(['dialyser', 'tokeniz', ERROR].map((query) => scratch.json(['search', query]).hits[0])).toMatchObject([
    { sessionId: 'log', snippet: 'Get dialyzer to pass' },
    { sessionId: 'rules', snippet: expect.stringContaining('tokenizer') },
    { sessionId: 'log', snippet: expect.stringContaining(ERROR), counterpart: { snippet: 'running make seed' } },
  ]);
}

/** Has a new session get each kind of unasked line from what {@link ingestPast} stored, and then none again. */
export function expectUnasked(scratch) {
  const session = new ActedSession(scratch);
  const fail = (command, error) =>
    session.hook('PostToolUseFailure', { tool_name: 'Bash', tool_input: { command }, error });
  const read = (path) =>
    session.hook('PostToolUse', {
      tool_name: 'Read',
      tool_input: { file_path: join(scratch.project, path) },
      tool_response: '',
    });
  const told = () => [
    session.hook('UserPromptSubmit', { prompt: 'Remember how webhooks are retried?' }),
    fail('make all', ERROR),
    fail('pytest', 'sh: pytest: command not found'),
    read('src/vat.ts'),
    read('src/schema.ts'),
  ];
  expect(told()).toEqual(
    [
      'exponential backoff',
      'got past it by running `make seed`',
      '`uv run pytest` worked in its place',
      'That breaks refunds.',
      'Never edit src/schema.ts by hand',
    ].map((text) => expect.stringContaining(text)),
  );
  expect(told().join('')).toBe('');
}
