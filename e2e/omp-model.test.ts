import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ompModel } from '@carryon/adapter-omp/node';
import { expect, it } from 'vitest';
import { Omp } from './rig/omp.ts';

async function asking() {
  const omp = await Omp.create({ config: { memory: { backend: 'local' } } });
  omp.write(join(omp.agentDir, 'AGENTS.md'), 'Standing words of the user');
  const ask = (more, source = join(omp.home, '.omp/plugins/carryon')) => {
    const call = { size: 'small', system: 'Be brief', prompt: 'Hi', maxTokens: 500 };
    return ompModel(omp.env, source).complete({ ...call, signal: AbortSignal.timeout(90_000), ...more });
  };
  return { omp, ask };
}

it("asks through omp with nothing of the user's attached, and leaves no session", async () => {
  const { omp, ask } = await asking();
  const prompt = `Sum up @"${omp.write('kept.txt', 'Words in a file')}"`;
  omp.model.script([{ text: 'The answer' }], 'side');

  expect(await ask({ prompt })).toMatchObject({ text: 'The answer', model: 'scripted-1', inputTokens: 100 });
  expect(omp.model.requests).toMatchObject([
    { body: { max_tokens: 500, system: [{ text: 'Be brief' }], messages: [{ content: [{ text: prompt }] }] } },
  ]);
  expect(existsSync(join(omp.agentDir, 'sessions')) ? omp.sessionFiles() : []).toEqual([]);
});

it("names the cause when it cannot, and still sends nothing of the user's", async () => {
  const { omp, ask } = await asking();
  await expect(ask({ name: 'nobody/nothing' })).rejects.toThrow('no model "nobody/nothing"');
  omp.model.script([{ text: 'The first half', stopReason: 'max_tokens' }], 'side');
  await expect(ask()).rejects.toMatchObject({
    message: expect.stringContaining('cut short'),
    usage: { inputTokens: 100 },
  });
  await expect(ask({}, omp.project)).rejects.toThrow('ask.js');
  expect(omp.model.requests.map(({ raw }) => raw).join()).not.toContain('Standing words');
  omp.env.PATH = omp.project;
  await expect(ask()).rejects.toThrow('omp was not found on the PATH');
});
