import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { madeUpPassword, madeUpToken, randomText } from '../../../test-support/secrets.ts';
import { learnFromFile } from '../src/index.ts';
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
    expect(screenHolding('a;b').call(commandCall(`echo \`echo ${HELD}\``))).toMatchObject([{ type: 'deny' }]);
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
    [`for x in ${HELD}; do echo $x; done; curl ${HELD}`, false],
    [`# Check the token\ncurl ${HELD}`, true],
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

it('gives code a value only with consent, and none that would need quoting', () => {
  const call = { tool: 'eval', input: { code: `login("${HELD}")` }, action: { type: 'code' } };
  expect([screenHolding('abcd').call(call), screenHolding('a"b').call(call)]).toMatchObject([
    [{ value: { code: 'login("abcd")' } }, { type: 'ask', granted: false }],
    [{ type: 'deny' }],
  ]);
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

describe("a command's output", () => {
  const seenAfter = (command, output, policy = {}) =>
    screenHolding('abcd', policy).result(commandCall(command), output)[0]?.value ?? output;

  it.each([
    ['# Look at the settings\ncat api/.env', 'DOOR=sesame'],
    ['cat .env*', 'DOOR=sesame'],
    ['sudo head -n 3 /srv/app/.env', 'DOOR=sesame'],
    ['tr -d " " < .env', 'DOOR=sesame'],
    ['if [ -f .env ]; then grep -e DOOR .env; fi', 'DOOR=sesame'],
    ['grep -n -A 2 DOOR .env', '4:DOOR=sesame'],
    ['cut -d= -f2 .env', 'sesame'],
    ['grep -rn DOOR .', './api/.env:4:DOOR=sesame'],
    ['git grep -C1 PORT', 'my app/.env-4-DOOR=sesame'],
    ['cat release.keystore', 'sesame'],
  ])('hides what %j shows of a secret file', (command, output) => {
    expect(seenAfter(command, output)).not.toContain('sesame');
  });

  it.each([
    ['grep -rn process.env src', 'src/app.js:1:const door = process.env.DOOR;'],
    ['rg -A 3 -g "*.ts" item.key', 'src/list.ts:9:  return item.key;'],
    ['jq .api.key config.json', '"PROJ"'],
    ['grep -rn DOOR .', './.env.example:4:DOOR=sesame\ngrep: ./api/.env: Permission denied'],
  ])('stays whole after %j, which shows none', (command, output) => {
    expect(seenAfter(command, output)).toBe(output);
  });

  it('keeps what stands beside a dotenv file', () => {
    expect(seenAfter('cat .env; npm test', 'DOOR=sesame\nTests: 4 passed\nAll done')).toMatch(
      /^DOOR=\{\{\w+\}\}\nTests: 4 passed\nAll done$/,
    );
  });

  it('hides a short value after its name, whatever printed it, but not a default', () => {
    const value = `z7Q${randomText(1)}9xK2`;
    const learned = learnFromFile('.env', `export SIDE_DOOR="${value}"\nDB_PASSWORD=postgres\n`);
    expect(seenAfter('git diff', `+export SIDE_DOOR="${value}"\n DB_PASSWORD=postgres`, learned)).toMatch(
      /^\+export SIDE_DOOR="\{\{\w+\}\}"\n DB_PASSWORD=postgres$/,
    );
  });
});

describe('numbered lines', () => {
  const search = (path) => ({ tool: 'grep', input: { path } });
  const edit = (...paths) => ({ tool: 'edit', input: {}, action: { type: 'edit', paths } });

  it.each([
    [search('.'), '# api/\n## app.js#00AA\n*1:open=door\n## .env#4F2A\n 3:PORT=80\n*4:DOOR=sesame'],
    [search('..'), '# .aws/\n## credentials\n*4|aws_session = sesame\n\n# app.js\n*1|open=door'],
    [search('.env'), '*4|DOOR=sesame\n[app.js#00AA]\n1:open=door'],
    [edit('app.js', '.env'), '[app.js#00AA]\n1:open=door\n\n[.env#4F2A]\n4:DOOR=sesame'],
  ])('from %j are masked where they come from a secret file, and keep their numbers', (call, output) => {
    const [{ value }] = screenHolding('abcd').result(call, output);
    expect(value.replace(/\{\{\w+\}\}/, 'sesame')).toBe(output);
    expect(value).not.toContain('sesame');
  });
});
