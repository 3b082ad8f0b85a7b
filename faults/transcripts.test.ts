import fs, { renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { claudeReader } from '@carryon/adapter-claude/node';
import { ompReader } from '@carryon/adapter-omp/node';
import { describe, expect, it, vi } from 'vitest';
import { openArchive } from '../packages/memory/test/support.ts';
import { OmpSession } from '../test-support/omp-session.ts';
import { scratchFolder } from '../test-support/scratch.ts';
import { Transcript } from '../test-support/transcript.ts';
import { Dice, range, times } from './rig/dice.ts';

const TURNS = 60;

/** Runs `work`, and has `fault` happen just before its nth read of a file. Returns how many reads there were. */
async function beforeRead(nth, fault, work) {
  const { readSync } = fs;
  let reads = 0;
  const spy = vi.spyOn(fs, 'readSync').mockImplementation((...args) => {
    if (reads++ === nth) fault();
    return readSync(...args);
  });
  syncBuiltinESMExports();
  await work().finally(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return reads;
}

describe.each([
  ['Claude Code', claudeReader({}), Transcript],
  ['omp', ompReader({}), OmpSession],
])("a transcript of %s's", (_, reader, Session) => {
  /** Of 6 MB, which is several reads and two chunks. */
  function textOf(word) {
    const session = new Session('one');
    for (const turn of range(TURNS)) session.user(`${word} ${turn}`).add(...padding(Session, word));
    return session.text();
  }
  const padding = (kind, word) => {
    const fields = { padding: word.repeat(33_000) };
    return kind === Transcript ? [{ type: 'system', subtype: 'informational', ...fields }] : ['custom', fields];
  };
  const prompts = (word) => range(TURNS).map((turn) => `${word} ${turn}`);

  it.each([
    ['cut short', (path, _, dice) => truncateSync(path, dice.below(6e6))],
    ['emptied', (path) => truncateSync(path)],
    ['written over', (path, text) => writeFileSync(path, text)],
    ['deleted', (path) => rmSync(path)],
    [
      'replaced',
      (path, text) => {
        writeFileSync(`${path}.new`, text);
        renameSync(`${path}.new`, path);
      },
    ],
  ])('that is %s while it is read loses nothing of what it then comes to hold', async (_, fault) => {
    const dice = new Dice(expect.getState().currentTestName);
    const [before, after] = [textOf('Old'), textOf('New')];
    const path = join(scratchFolder(), 'one.jsonl');
    writeFileSync(path, before);
    const reads = await beforeRead(-1, undefined, async () => (await openArchive()).ingest(reader, path));
    expect(reads).toBeGreaterThan(6);

    for (const _ of times(4, 30)) {
      const archive = await openArchive();
      const ingest = () => archive.ingest(reader, path).catch((error) => expect(error.code).toBe('ENOENT'));
      writeFileSync(path, before);
      await beforeRead(dice.below(reads), () => fault(path, after, dice), ingest);
      await ingest();
      writeFileSync(path, after);
      await ingest();

      const stored = (await archive.store.events('one', { kind: 'prompt', limit: 1000 })).map(({ text }) => text);
      expect(stored).toEqual([...prompts('Old').slice(0, stored.length - TURNS), ...prompts('New')]);
    }
  });
});
