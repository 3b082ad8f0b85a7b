import { describe, expect, it } from 'vitest';
import {
  afterTurn,
  conflictOf,
  DEFAULT_LIMITS,
  imageTokens,
  NO_PROGRESS,
  planShrink,
  preflight,
  renderReport,
  renewedLimits,
  writersAmong,
} from '../src/internal.ts';
import { readTasks } from '../src/loop/report.ts';

/** The steps that follow these turns. */
function play(turns, limits = DEFAULT_LIMITS, progress = NO_PROGRESS) {
  return turns.map((turn) => {
    const next = afterTurn(progress, turn, limits);
    progress = next.progress;
    return next.step.reason ?? next.step.ms ?? next.step.type;
  });
}
const [worked, idled, failed] = [{ changed: true }, { changed: false }, { failed: true }];
const times = (count, turn) => Array(count).fill(turn);

describe('the loop', () => {
  it('halts at the 150th turn', () => {
    expect(play(times(150, worked))).toEqual([...times(149, 'continue'), 'loops']);
  });

  it('counts idle turns only in a row', () => {
    expect(play([...times(4, idled), worked, ...times(5, idled)])).toEqual([...times(9, 'continue'), 'idle']);
  });

  it('lets work that is done on the last loop count as done', () => {
    expect(play([{ changed: true, verdict: 'done' }], { ...DEFAULT_LIMITS, loops: 1 })).toEqual(['done']);
  });

  it('waits out five hours of failures, and spends no loop on them', () => {
    const steps = play(times(25, failed), { ...DEFAULT_LIMITS, loops: 1 });
    expect([steps.slice(0, 3), steps.pop()]).toEqual([[30_000, 60_000, 120_000], 'errors']);
    expect(steps.reduce((sum, ms) => sum + ms) / 3_600_000).toBeCloseTo(5, 1);
    expect(play([failed, failed, worked, failed])).toEqual([30_000, 60_000, 'continue', 30_000]);
  });

  it('gives a halted run its allowance again', () => {
    const [limits, spent] = [
      { ...DEFAULT_LIMITS, loops: 2, tokens: 50 },
      { ...NO_PROGRESS, loops: 2, elapsedMs: 36e6, tokens: 60 },
    ];
    expect(play([worked, worked], renewedLimits(spent, limits), spent)).toEqual(['continue', 'loops']);
  });
});

it.each([
  [{ branch: 'dev' }, undefined, 'protected-branch'],
  [{ branch: 'development' }, undefined, undefined],
  [{ branch: 'release/2' }, ['release/*'], 'protected-branch'],
  [{ branch: 'main' }, [], undefined],
  [{}, undefined, 'detached-head'],
  [{ branch: 'night', dirty: ['a'] }, undefined, 'dirty-tree'],
])('preflight on %j, protecting %j, refuses with %s', (checkout, branches, code) => {
  expect(preflight({ dirty: [], isLinkedWorktree: true, ...checkout }, branches).refusal?.code).toBe(code);
});

describe('the report', () => {
  it('reads a checklist as editors save it', () => {
    expect(readTasks('\ufeff- [X] One\r\n  * [~] Two\r\n\r\n3. [ ] Three \r\n- [a link](x)\r\n')).toEqual({
      finished: ['One'],
      open: ['Two', 'Three'],
    });
  });

  it('keeps a refused command as text', () => {
    const refused = [{ text: 'rm -rf `pwd`\n# \x1b[2J', reason: 'No.' }];
    const report = {
      spec: 's',
      branch: 'b',
      progress: NO_PROGRESS,
      commits: [],
      uncommitted: [],
      tasks: '',
      questions: '# Questions\n',
      summary: '',
      refused,
    };
    expect(renderReport(report)).toMatch(/There are no commits.\n\n## Refused \(1\)\n\n- `` rm -rf `pwd` # ``: No.\n$/);
  });
});

it('a second writer conflicts, unless the first is stale or dead', () => {
  const agents = [{ name: 'a' }, { name: 'b', readOnly: true }, { name: 'c', isolated: true }, { name: 'd' }];
  expect(writersAmong(agents, ['d'])).toEqual(['a']);
  const conflicts = (minutes, isAlive) =>
    Boolean(conflictOf(['a'], [{ names: ['x'], startedAt: 0, isAlive }], minutes * 60_000));
  expect([conflicts(44, true), conflicts(46, true), conflicts(1, false)]).toEqual([true, false, false]);
});

describe('an image', () => {
  it.each([
    ['claude-opus-4-7', 4000],
    ['claude-sonnet-5', 4000],
    ['us.anthropic.claude-opus-5-6[1m]', 4000],
    ['claude-sonnet-4-20250514', 1600],
    ['claude-haiku-4-5-20251001', 1600],
    ['anthropic/claude-opus-4.6', 1600],
    ['another-model', undefined],
  ])('of 2000x1500 costs on %s %s tokens', (model, tokens) => {
    expect(imageTokens({ width: 2000, height: 1500 }, model)).toBe(tokens);
  });

  it('is shrunk by default only where that saves more than its note costs', () => {
    const plan = (width, model, always = false) =>
      planShrink({ width, height: 1500 }, model, { longestSide: 1920, always });
    expect(plan(2000, 'claude-opus-5-6')).toEqual({ size: { width: 1920, height: 1440 }, savedTokens: 253 });
    expect([plan(1925, 'claude-opus-5-6'), plan(2000, 'claude-haiku-4-5'), plan(2000, 'other')]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect([plan(2000, 'other', true).size.width, plan(1900, 'other', true)]).toEqual([1920, undefined]);
  });
});
