import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';

const current_usage = { input_tokens: 10_000, cache_read_input_tokens: 40_000, output_tokens: 90_000 };
const INPUT = JSON.stringify({ session_id: 's', context_window: { context_window_size: 200_000, current_usage } });

function draw({ config = '', args = [], input = INPUT, env = {} } = {}) {
  const scratch = new Scratch();
  scratch.write(`${scratch.carryonHome}/config.json`, config);
  return scratch.carryon(['statusline', ...args], { input, env });
}

it('counts what the model was sent', () => {
  expect(JSON.parse(draw({ args: ['--json'] }).stdout).reading).toMatchObject({ tokens: 50_000, estimated: true });
});

it('draws the same with no settings, with empty ones and with broken ones', () => {
  const lines = ['', '{"gauge": {}}', '{"gauge": {"width": "wide"}}'].map((config) => draw({ config }).stdout);
  expect(lines).toEqual(Array(3).fill('\x1b[32m████████\x1b[0m░░ \x1b[32m~71%\x1b[0m left before compaction\n'));
});

it("follows the user's settings, and comes after their own status line", () => {
  const config = '\uFEFF{\r\n// Mine\r\n"gauge": {"style": "ascii", "width": 4}}';
  expect(draw({ config, args: ['--after', 'echo mine'] }).stdout).toBe('mine  ###- ~71% left before compaction\n');
  expect(draw({ env: { NO_COLOR: '1' } }).stdout).toBe('████████░░ ~71% left before compaction\n');
});

it('draws nothing before the first answer, and names an input that is not for it', () => {
  const input = JSON.stringify({ session_id: 's', context_window: { context_window_size: 1, current_usage: null } });
  expect(draw({ input })).toMatchObject({ status: 0, stdout: '\n' });
  expect(draw({ input: '[]' })).toMatchObject({ status: 1, stderr: expect.stringContaining('is not the JSON') });
});
