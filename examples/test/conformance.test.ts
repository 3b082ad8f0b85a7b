import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { adapterConformance, readerConformance } from '@carryon/testkit/adapter';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../test-support/scratch.ts';
import reader, { DECLARATION } from '../minimal-adapter/reader.js';
import { attach, recordings } from './tiny.ts';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

adapterConformance({ declaration: DECLARATION, recordings, attach });

readerConformance({
  reader,
  transcript: beside('session.tiny'),
  prompts: ['Add tax to the cart total.', 'Now round it.'],
  edited: ['/home/dev/shop/cart.ts'],
});

it('fails adapters and a reader that are at fault, each in the cases that concern its fault', async () => {
  const config = join(scratchFolder(), 'vitest.config.mjs');
  writeFileSync(config, `export default ${JSON.stringify({ test: { root: beside('.'), include: ['faulty.ts'] } })}`);
  const args = [beside('../../node_modules/vitest/vitest.mjs'), 'run', '--config', config, '--reporter=json'];
  const { stdout } = await promisify(execFile)(process.execPath, args).catch((failure) => failure);
  const failed = JSON.parse(stdout).testResults[0].assertionResults.filter(({ status }) => status === 'failed');
  expect(failed.pop().failureMessages[0]).toContain("`recognises` must refuse another program's JSON lines");
  expect([...new Set(failed.map(({ ancestorTitles: [fault, , group] }) => `${fault}: ${group}`))]).toEqual([
    'drops inject: inject',
    'drops notify: notify',
    'drops rewrite: rewrite',
    'drops deny: deny',
    'declares too much: events',
    'declares too much: ask',
    'declares too much: reply',
    'declares too much: relay',
    'declares too much: gauge',
    'declares too much: tools',
    'declares too much: answer',
  ]);
});
