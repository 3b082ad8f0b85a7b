import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createShield } from '@carryon/shield';
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { creator as recommendedPreset } from '@secretlint/secretlint-rule-preset-recommend';
import type { Figure } from './figure.ts';

const UNIT = 'MB per CPU-second';
const ROUNDS = 9;
/** Fields that hold encoded media or signatures, which are never scanned. */
const OPAQUE_FIELDS = new Set(['data', 'base64', 'signature', 'thinkingSignature']);

/**
 * The speed of masking on every string in a folder of transcripts, beside secretlint's recommended preset on the same
 * text. Each round has a new shield, so none gains from the texts that an earlier round remembered.
 */
export async function benchShield(transcriptsDir: string): Promise<Figure[]> {
  // secretlint times itself on every call and keeps the records, which is no part of finding secrets.
  secretLintProfiler.mark = () => {};
  const files = readdirSync(transcriptsDir, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => readFileSync(join(transcriptsDir, name), 'utf8').split('\n').map(stringsOf));
  const strings = files.flat(2);
  const records = files.flatMap((file) => file.map((record) => record.join('\n')));
  const transcripts = files.map((file) => file.flat().join('\n'));
  const megabytes = strings.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1e6;
  const knownValues = Array.from({ length: 3000 }, () => randomUUID());

  const seconds = await bestCpuSeconds([
    () => maskAll(strings, []),
    () => maskAll(strings, knownValues.slice(0, 5)),
    () => maskAll(strings, knownValues),
    () => maskAll(records, []),
    () => lintAll(records),
    () => maskAll(transcripts, []),
    () => lintAll(transcripts),
  ]);
  const [speed = 0, withFew = 0, withMany = 0, byRecord = 0, lintByRecord = 0, whole = 0, lintWhole = 0] = seconds.map(
    (each) => megabytes / each,
  );
  const ratio = (name: string, value: number) => ({ name, value, unit: 'times', target: 'at least 2' });

  return [
    { name: 'Masking, string by string', value: speed, unit: UNIT, target: 'at least 60' },
    { name: 'Masking with 5 known values', value: withFew, unit: UNIT },
    { name: 'Masking with 3,000 known values', value: withMany, unit: UNIT },
    { name: 'Masking whole transcripts, where no string is remembered', value: whole, unit: UNIT },
    ratio('Against secretlint, both record by record', byRecord / lintByRecord),
    // secretlint has a high cost for each call, so whole transcripts suit it best.
    ratio('Against secretlint, both on whole transcripts', whole / lintWhole),
  ];
}

function stringsOf(line: string): string[] {
  const strings: string[] = [];
  try {
    JSON.parse(line, (key, value: unknown) => {
      if (typeof value === 'string' && !OPAQUE_FIELDS.has(key)) strings.push(value);
      return value;
    });
  } catch {
    // A blank or half-written line has no text to measure.
  }
  return strings;
}

function maskAll(strings: readonly string[], knownValues: readonly string[]): void {
  const shield = createShield({ key: 'benchmark', knownValues });
  for (const text of strings) shield.mask(text);
}

async function lintAll(documents: readonly string[]): Promise<void> {
  const config = { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: recommendedPreset }] };
  for (const content of documents) {
    const source = { content, filePath: 'transcript.txt', ext: '.txt', contentType: 'text' } as const;
    await lintSource({ source, options: { config, noPhysicFilePath: true } });
  }
}

/** The best of several rounds, taken in turn, which leaves out warm-up and most of the noise of a shared machine. */
async function bestCpuSeconds(jobs: readonly (() => void | Promise<void>)[]): Promise<number[]> {
  const best: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, job] of jobs.entries()) {
      const before = process.cpuUsage();
      await job();
      const { user, system } = process.cpuUsage(before);
      best[index] = Math.min(best[index] ?? Number.POSITIVE_INFINITY, (user + system) / 1e6);
    }
  }
  return best;
}
