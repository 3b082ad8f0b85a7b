import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { claudeReader } from '@carryon/adapter-claude/node';
import { BUDGETS, byteLength, type Event, fold, renderBaton, type SessionFacts } from '@carryon/core';
import { contextOf, cutsIn, NEEDS, type Need, needsAt, squeezed, wordsOf } from './continuity-cuts.ts';
import type { Figure } from './figure.ts';

const BUDGET = BUDGETS.whole.usual;
const CALL_LENGTH = 240;

/** What no thought at all would hand on: the end of the conversation, with calls cut short and no results. */
function tailOf(events: Event[]): string {
  const said = contextOf(events).filter(({ kind }) => kind !== 'result');
  return said
    .map((event) => wordsOf(event).slice(0, event.kind === 'call' ? CALL_LENGTH : undefined))
    .join('\n')
    .slice(-BUDGET);
}

/** The main conversation of each transcript in `folder`, which may be compressed. */
export async function* sessionsIn(folder: string): AsyncGenerator<{ facts: SessionFacts; events: Event[] }> {
  const scratch = mkdtempSync(join(tmpdir(), 'carryon-bench-'));
  const copy = join(scratch, 'session.jsonl');
  try {
    for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((each) =>
      /\.jsonl(?:\.gz)?$/.test(each),
    )) {
      const bytes = readFileSync(join(folder, name));
      writeFileSync(copy, name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
      let facts: SessionFacts | undefined;
      const events: Event[] = [];
      for await (const chunk of claudeReader({}).read(copy, undefined)) {
        facts = chunk.session;
        events.push(...chunk.events.filter(({ agent }) => !agent));
      }
      if (facts) yield { facts, events };
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Scores batons on how much they hold of what the agent really went on to need. */
export async function benchContinuity(folder: string): Promise<Figure[]> {
  const trials: { need: Need; baton: boolean; tail: boolean }[] = [];
  const sizes: number[] = [];
  for await (const { facts, events } of sessionsIn(folder)) {
    for (const cut of cutsIn(events)) {
      const before = events.slice(0, cut);
      const text = renderBaton({ state: fold(before), sessionId: facts.id, cwd: facts.cwd, branch: facts.branch });
      const [baton, tail] = [squeezed(text), squeezed(tailOf(before))];
      sizes.push(byteLength(text));
      for (const [wanted, need] of needsAt(events, cut))
        trials.push({ need, baton: baton.includes(wanted), tail: tail.includes(wanted) });
    }
  }
  if (sizes.length === 0) return [{ name: 'cuts, as no session is long enough', value: 0, unit: '' }];

  const figuresOf = (which: 'baton' | 'tail', label: string): Figure[] => {
    const shares = NEEDS.flatMap((need) => {
      const all = trials.filter((trial) => trial.need === need);
      const value = (100 * all.filter((trial) => trial[which]).length) / all.length;
      return all.length > 0 ? { name: `${label}, of ${all.length} ${need}`, value, unit: '%' } : [];
    });
    const mean = shares.reduce((sum, { value }) => sum + value, 0) / shares.length;
    return [
      ...shares,
      {
        name: `${label}, mean`,
        value: mean,
        unit: '%',
        ...(which === 'baton' && { target: '88 or more, and 70 of each' }),
      },
    ];
  };
  return [
    ...figuresOf('baton', 'in the baton'),
    ...figuresOf('tail', "in the conversation's last 8 kB"),
    {
      name: `the largest of ${sizes.length} batons`,
      value: Math.max(...sizes),
      unit: 'bytes',
      target: `${BUDGET} or less`,
    },
  ];
}
