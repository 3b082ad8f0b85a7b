import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createShield } from '@carryon/shield';
import { lintSource } from '@secretlint/core';
import { creator as recommendedPreset } from '@secretlint/secretlint-rule-preset-recommend';

interface Measurement {
  name: string;
  value: number;
  unit: string;
  target?: string;
}

const UNIT = 'MB per CPU-second';
const ROUNDS = 7;
/** Fields that hold encoded media or signatures, which are never scanned. */
const OPAQUE_FIELDS = new Set(['data', 'base64', 'signature', 'thinkingSignature']);

/** The speed of masking on every string in a folder of transcripts, beside secretlint's on the same text. */
export async function benchShield(transcriptsDir: string): Promise<Measurement[]> {
  const files = readdirSync(transcriptsDir, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => stringsOf(readFileSync(join(transcriptsDir, name), 'utf8')));
  const strings = files.flat();
  // secretlint has a high cost for each call, so it gets whole transcripts, which suits it best.
  const documents = files.map((each) => each.join('\n'));
  const megabytes = strings.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1e6;
  const knownValues = Array.from({ length: 3000 }, () => crypto.randomUUID());

  const maskAll = (settings = {}) => {
    const shield = createShield({ key: 'benchmark', ...settings });
    for (const text of strings) shield.mask(text);
  };
  const speed = megabytes / (await bestCpuSeconds(maskAll));
  const withKnown = megabytes / (await bestCpuSeconds(() => maskAll({ knownValues })));
  const secretlint = megabytes / (await bestCpuSeconds(() => lintAll(documents)));

  return [
    { name: 'shield: masking', value: speed, unit: UNIT, target: 'at least 60' },
    { name: 'shield: masking with 3,000 known values', value: withKnown, unit: UNIT },
    { name: "secretlint's recommended preset", value: secretlint, unit: UNIT },
    { name: 'shield: speed against secretlint', value: speed / secretlint, unit: 'times', target: 'at least 2' },
  ];
}

function stringsOf(transcript: string): string[] {
  const strings: string[] = [];
  for (const line of transcript.split('\n')) {
    try {
      JSON.parse(line, (key, value: unknown) => {
        if (typeof value === 'string' && !OPAQUE_FIELDS.has(key)) strings.push(value);
        return value;
      });
    } catch {
      // A blank or half-written line has no text to measure.
    }
  }
  return strings;
}

async function lintAll(documents: readonly string[]): Promise<void> {
  const config = { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: recommendedPreset }] };
  for (const content of documents) {
    const source = { content, filePath: 'transcript.txt', ext: '.txt', contentType: 'text' } as const;
    await lintSource({ source, options: { config, noPhysicFilePath: true } });
  }
}

/** The best of several rounds, which leaves out the compiler's warm-up and most of the noise of a shared machine. */
async function bestCpuSeconds(work: () => void | Promise<void>): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (let round = 0; round < ROUNDS; round++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    best = Math.min(best, (user + system) / 1e6);
  }
  return best;
}
