import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { Effect, HostEvent } from '@carryon/core';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';

const PAGE = readFileSync(new URL('../../../docs/protocol.md', import.meta.url), 'utf8');
const linesAfter = (arrow) => [...PAGE.matchAll(new RegExp(`^${arrow} (.*)`, 'gm'))].map(([, line]) => line);

it("answers as the protocol's page says", async () => {
  const scratch = new Scratch();
  const engine = spawn(process.execPath, [CLI, 'serve'], { env: scratch.env });
  const output = createInterface({ input: engine.stdout })[Symbol.asyncIterator]();
  const answers = [];
  for (const line of linesAfter('→')) {
    engine.stdin.write(`${line.replaceAll('/work/shop', scratch.project)}\n`);
    answers.push((await output.next()).value.replace(/_\w{8}\}\}/, '_1a2b3c4d}}'));
  }
  engine.stdin.end();
  expect([answers, await once(engine, 'exit')]).toEqual([linesAfter('←'), [0, null]]);
});

it('has a schema that allows those lines, but for the one of another version', () => {
  const ajv = new Ajv2020({ allowUnionTypes: true });
  for (const name of ['protocol.json', 'hello.json', 'host-event.json', 'effect.json'])
    ajv.addSchema(createRequire(import.meta.url)(`@carryon/core/schemas/${name}`), name);
  const broken = [...linesAfter('→'), ...linesAfter('←')].filter(
    (line) => !ajv.validate('protocol.json', JSON.parse(line)),
  );
  expect(broken).toEqual([expect.stringContaining('"protocol":2')]);
});

it('has a row on that page for every event and effect', () => {
  const types = [...HostEvent.options, ...Effect.options].map(({ shape }) => shape.type.value);
  expect(types.filter((type) => !PAGE.includes(`\n| \`${type}\` |`))).toEqual([]);
});

it.each([
  ['cut short', (secret) => `{"tool_response":"${secret}",`, 'is not JSON'],
  ['without its fields', (secret) => JSON.stringify({ tool_response: secret }), 'cwd'],
])("says in one line that a hook's input is %s, and quotes none of it", (_, inputWith, cause) => {
  const secret = madeUpToken();
  const { status, stderr } = new Scratch().carryon(['hook', 'claude'], { input: inputWith(secret) });
  expect([status, stderr.trim().split('\n')]).toEqual([1, [expect.stringContaining(cause)]]);
  expect(stderr).not.toContain(secret);
});
