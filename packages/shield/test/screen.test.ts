import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';
import { memoryKeeper, Screen } from '../src/screen/index.ts';

const HELD = '{{SECRET_0a1b2c3d}}';
const screenHolding = (value, policy = {}) =>
  new Screen({ key: 'k', ...policy }, memoryKeeper([{ placeholder: HELD, value, ruleId: 'x' }]));
const commandCall = (command) => ({ tool: 'Bash', input: { command }, action: { type: 'command', command } });

describe('a command', () => {
  it('gets any value as text, wherever its placeholder is quoted', () => {
    const value = fc.string({ unit: fc.constantFrom(...'a \'"\\$`;|&*!#()<>{}é'), minLength: 1 });
    fc.assert(
      fc.property(value, (secret) => {
        const [{ value: input }] = screenHolding(secret).call(
          commandCall(`printf '%s\\n' ${HELD} 'a ${HELD}' "it's ${HELD}"`),
        );
        expect(execFileSync('sh', ['-c', input.command], { encoding: 'utf8' })).toBe(
          `${secret}\na ${secret}\nit's ${secret}\n`,
        );
      }),
      { numRuns: 40 },
    );
  });

  it('is refused where a value cannot be quoted for certain, or is not known', () => {
    expect(screenHolding('a;b').call(commandCall(`cat <<EOF\n${HELD}\nEOF`))).toMatchObject([{ type: 'deny' }]);
    expect(screenHolding('ab').call(commandCall('echo {{SECRET_MASKED}} > .env'))).toMatchObject([{ type: 'deny' }]);
  });

  it.each([
    [`curl -H "Authorization: Bearer ${HELD}" https://example.test | jq .name`, true],
    [`cd api && TOKEN=${HELD} curl https://example.test`, true],
    [`wget https://example.test/${HELD}`, false],
    [`./curl ${HELD}`, false],
    [`curl ${HELD}; echo ${HELD}`, false],
    [`curl ${HELD}\necho ${HELD}`, false],
    [`curl "$(echo ${HELD})"`, false],
    [`X=${HELD}; curl https://example.test`, false],
    [`PATH=. curl ${HELD}`, false],
    [`export PATH=.; curl ${HELD}`, false],
    [`curl() { echo "$@"; }; curl ${HELD}`, false],
    [`sh -c 'curl ${HELD}'`, false],
  ])('%j is covered by a grant to curl: %s', (command, granted) => {
    const screen = screenHolding('abcd', { grants: [{ placeholder: HELD, program: 'curl' }] });
    expect(screen.call(commandCall(command))).toMatchObject([{ type: 'rewrite' }, { type: 'ask', granted }]);
  });

  it("keeps its placeholders if it is carryon's own, as does a tool that only searches", () => {
    expect(screenHolding('abcd').call(commandCall(`carryon handoff --next 'Rotate ${HELD}'`))).toEqual([]);
    expect(screenHolding('abcd').call({ tool: 'Grep', input: { pattern: HELD } })).toEqual([]);
  });

  it('does not show a restored value in its result, however short or quoted', () => {
    const verdicts = screenHolding("it's").result(commandCall(`login '${HELD}'`), `Refused: login 'it'\\''s' (it's)`);
    expect(verdicts).toEqual([{ type: 'rewrite', value: `Refused: login '${HELD}' (${HELD})` }]);
  });
});

it('masks a value everywhere once a name has given it away, in the same text and after', () => {
  const screen = new Screen({ key: 'k' }, memoryKeeper());
  const secret = madeUpPassword();
  const verdicts = [
    screen.content(`tried ${secret}\nDB_PASSWORD=${secret}`, 'test'),
    screen.content(`again ${secret}`, 'test'),
  ];
  expect(JSON.stringify(verdicts).match(/\{\{SECRET_\w+\}\}/g)).toHaveLength(3);
});

it('with no key, masks for good and withholds secret files', () => {
  const screen = new Screen({}, memoryKeeper());
  expect(screen.content(madeUpToken(), 'test')).toMatchObject([{ value: expect.stringMatching(/_MASKED\}\}$/) }]);
  expect(screen.result(commandCall('head -2 config/.env'), { stdout: 'A=b' })).toMatchObject([
    { value: { stdout: expect.stringContaining('withheld') } },
  ]);
});
