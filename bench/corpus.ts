import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

const UUID_START = /[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})/g;

export function claudeTranscripts(folder: string): string[] {
  const texts = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.jsonl(?:\.gz)?$/.test(name))
    .map((name) =>
      String(name.endsWith('.gz') ? gunzipSync(readFileSync(join(folder, name))) : readFileSync(join(folder, name))),
    )
    .filter((text) => text.includes('"parentUuid"'));
  if (texts.length === 0) throw new Error(`${folder} holds no Claude Code transcript.`);
  return texts;
}

/** The same transcript with other ids, so that none of it is skipped as already stored. */
export function renumbered(text: string, copy: number): string {
  return text.replace(UUID_START, copy.toString(16).padStart(8, '0')).replaceAll('"toolu_', `"toolu_${copy}`);
}

/**
 * Fills `corpus` with copies of the transcripts in `folder`, up to at least `least` bytes, and returns how many. With a
 * `cwd`, they all took place there.
 */
export function writeCorpus(folder: string, corpus: string, least: number, cwd?: string): number {
  const transcripts = claudeTranscripts(folder).map((text) =>
    cwd ? text.replace(/"cwd": ?"[^"]+"/g, () => `"cwd":${JSON.stringify(cwd)}`) : text,
  );
  mkdirSync(corpus, { recursive: true });
  let bytes = 0;
  for (let copy = 0; bytes < least; copy++) {
    for (const [index, text] of transcripts.entries()) {
      writeFileSync(join(corpus, `${copy}-${index}.jsonl`), renumbered(text, copy));
      bytes += statSync(join(corpus, `${copy}-${index}.jsonl`)).size;
    }
  }
  return bytes;
}
