import { describe, expect, it, vi } from 'vitest';
import { madeUpToken, randomText } from '../../../test-support/secrets.ts';
import { memoryKeeper, Screen } from '../src/screen/index.ts';

function setUp(policy = {}) {
  const screen = new Screen({ key: 'k', ...policy }, memoryKeeper());
  const token = madeUpToken();
  return { screen, token, held: screen.mask(token) };
}

describe('a call with no action', () => {
  it.each([
    ['write', 'path'],
    ['writeFile', 'filePath'],
    ['write_to_file', 'file'],
    ['fs.createFile', 'filename'],
  ])('to %s gets the real value', async (tool, field) => {
    const { screen, token, held } = setUp();
    const call = { tool, input: { [field]: 'a.conf', content: `t=${held}` } };
    const input = { [field]: 'a.conf', content: `t=${token}` };
    expect(await screen.admit(call)).toEqual({ input });
    expect(screen.judge({ type: 'tool-call', ...call })).toEqual([{ type: 'rewrite', value: input }]);
  });

  it.each(['s3://logs/a.conf', 'agent://helper', 'xd://mcp__demo_send'])('to %s writes no file', async (path) => {
    const { screen, token, held } = setUp();
    const call = { tool: 'write', input: { path, content: held } };
    expect(JSON.stringify(await screen.admit(call))).not.toContain(token);
    expect(screen.judge({ type: 'tool-call', ...call })).toEqual([]);
  });

  it.each([
    ['bash', (held) => ({ command: `curl -u ${held} example.test` })],
    ['deploy', (held) => ({ cmd: `ship ${held}` })],
    ['fetch', (held) => ({ url: `https://example.test/?key=${held}` })],
    ['upload', (held) => ({ path: 'a.txt', content: held })],
    ['createFile', (held) => ({ repo: 'them/theirs', path: 'a.txt', content: held })],
  ])('to %s gets it only with consent', async (tool, inputWith) => {
    const { screen, token, held } = setUp();
    const call = { tool, input: inputWith(held) };
    const refused = { refusal: expect.stringContaining('has not agreed') };
    expect(await screen.admit(call)).toEqual(refused);
    expect(await screen.admit(call, async () => false)).toEqual(refused);
    expect(await screen.admit(call, () => 'no')).toEqual(refused);
    expect(await screen.admit(call, (question) => question.includes(held))).toEqual({ input: inputWith(token) });
  });

  it.each([
    ['read', { path: '.env' }, (text) => text],
    ['readFile', { filePath: '/app/.env.local' }, (text) => ({ data: text })],
    ['read_many_files', { paths: ['.env'] }, (text) => [text]],
    ['cat', '.env', (text) => ({ lines: text.split('\n') })],
    ['shell', { command: 'cat .env' }, (text) => ({ stdout: text })],
    ['showSettings', { name: '.env' }, (text) => ({ contents: text })],
  ])('to %s has the values of a secret file masked', (tool, input, resultWith) => {
    const value = randomText(9).toLowerCase();
    const seen = JSON.stringify(setUp().screen.maskResult({ tool, input }, resultWith(`MODE=dev\nSHOP_SALT=${value}`)));
    expect(seen).toContain('SHOP_SALT={{');
    expect(seen).not.toContain(value);
  });
});

it('asks nothing where there is no secret, or a grant', async () => {
  const { screen, token, held } = setUp();
  const consent = vi.fn();
  const bash = (command) => ({ tool: 'bash', input: { command } });
  expect(await screen.admit(bash('ls'), consent)).toEqual({ input: { command: 'ls' } });
  const granted = new Screen({ key: 'k', grants: [{ placeholder: held, program: 'curl' }] }, memoryKeeper());
  granted.mask(token);
  expect(await granted.admit(bash(`curl ${held}`), consent)).toEqual({ input: { command: `curl ${token}` } });
  expect(consent).not.toHaveBeenCalled();
});

it("ends its refusals and questions in the embedder's words", () => {
  const { screen, token, held } = setUp({ remedies: { allow: 'See Settings.', grant: '' } });
  const reasons = [
    screen.call({ tool: 'bash', input: { command: `curl ${held}` } }),
    screen.call({ tool: 'bash', input: { command: 'curl {{SECRET_0a1b2c3d}}' } }),
    screen.prompt(token, { canRewrite: false }),
  ].map((verdicts) => verdicts.at(-1).reason);
  expect(reasons.map((reason) => reason.split('. ').at(-1))).toEqual([
    expect.stringMatching(/send it anywhere\.$/),
    'See Settings.',
    'See Settings.',
  ]);
  expect(reasons.join()).not.toContain('carryon shield');
});
