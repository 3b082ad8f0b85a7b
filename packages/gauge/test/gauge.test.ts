import { describe, expect, it } from 'vitest';
import { event, prompt, ran, used } from '../../core/test/events.ts';
import {
  calibrate,
  contextUse,
  estimateThreshold,
  health,
  percentLeft,
  renderGauge,
  stepsReached,
} from '../src/index.ts';

const responded = (contextTokens, fields = {}) =>
  event('reply', { text: '', usage: { model: 'm', contextTokens, outputTokens: 1 }, ...fields });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const readOf = (path, text = 'the same') => used('Read', { type: 'read', paths: [path] }, 'ok', text);

function change(path, from, to) {
  const [call, result] = used('Edit', { type: 'edit', paths: [path] });
  return [{ ...call, input: { path, from, to } }, result];
}

const goodWork = (count) =>
  times(count, (index) =>
    [
      readOf('/a', `version ${index}`),
      change('/a', `${index}`, `${index + 1}`),
      ran('npm test', 'error'),
      ran('npm test', 'ok'),
    ].flat(),
  );

describe('the level', () => {
  it('is the distance to compaction, and reaches each step at its threshold', () => {
    const at = (tokens) => ({ tokens, threshold: 1000 });
    expect([0, 399, 400, 1000, 5000].map((tokens) => percentLeft(at(tokens)))).toEqual([100, 61, 60, 0, 0]);
    expect([399, 400, 699, 700, 800].map((tokens) => stepsReached(at(tokens)).at(-1))).toEqual([
      undefined,
      'checkpoint',
      'suggestClear',
      'handoff',
      'urgent',
    ]);
  });

  it("is the main conversation's last usage, with growth averaged by turn and not across a compaction", () => {
    const turn = (...sizes) => [prompt('next'), ...sizes.map((size) => responded(size))];
    const events = [
      turn(10_000, 12_000),
      turn(13_000, 16_000),
      event('compaction'),
      turn(3000, 6000),
      responded(900_000, { agent: 'helper' }),
    ];
    expect(contextUse(events.flat())).toEqual({ tokens: 6000, estimated: false, model: 'm', tokensPerTurn: 3000 });
  });

  it('is estimated from content when no usage is reported, as calibrated on the model', () => {
    const calibration = calibrate([responded(20_000), prompt('x'.repeat(20_000)), responded(30_000)]);
    expect(calibration).toMatchObject({ charactersPerToken: 2, overhead: 20_000 });
    const events = [responded(99_000), event('compaction'), prompt('x'.repeat(4000)), responded(0)];
    expect(contextUse(events, calibration)).toMatchObject({ tokens: 22_000, estimated: true });
  });

  it('takes its threshold from automatic compactions, and gives up one that a context has outlived', () => {
    const threshold = (events) => estimateThreshold(calibrate(events), 367_000, 1_000_000);
    const compacted = (trigger) => [
      responded(160_000),
      event('compaction', { trigger, tokensBefore: 168_000 }),
      responded(9000),
    ];
    expect([threshold([]), threshold(compacted('manual')), threshold(compacted('auto'))]).toEqual([
      367_000, 367_000, 168_000,
    ]);
    expect(threshold([responded(400_000), responded(410_000)])).toBe(1_000_000);
  });
});

describe('health', () => {
  it('stays whole through a long session of failing tests that then pass', () => {
    expect(health(goodWork(200))).toEqual({ score: 100, state: 'healthy', causes: [] });
  });

  it.each([
    ['rereads', times(8, () => readOf('/a')), '/a (7×)'],
    ['failures', times(4, () => ran('make', 'error')), 'make (3×)'],
    ['failures', times(6, (index) => ran(`make try-${index}`, 'error')), '6 of the last 10'],
    [
      'failures',
      times(4, (index) => [
        ...ran(`npm test 2>&1 | tail -${index}`, 'ok', 'not ok 1'),
        ...readOf(`/${index}`),
        ...readOf(`/b${index}`),
      ]),
      'tail -3 (3×)',
    ],
    ['failures', times(4, (index) => ran(`git commit -m 'Try ${index}'`, 'error')), "git commit -m 'Try 3' (3×)"],
    ['undone', times(4, (index) => (index % 2 ? change('/a', 'y', 'x') : change('/a', 'x', 'y'))), '/a (3×)'],
    [
      'undone',
      times(3, (index) => [change('/src/a.ts', 'x', `${index}`), ran('git restore src/a.ts', 'ok')].flat()),
      'a.ts (3×)',
    ],
    ['compactions', times(3, () => [event('compaction')]), '3 times'],
  ])('warns of %s, names the cause and a remedy, and recovers', (kind, trouble, named) => {
    expect(health(trouble)).toMatchObject({
      state: 'warning',
      causes: [{ kind, text: expect.stringContaining(named), remedy: expect.any(String) }],
    });
    expect(health([...trouble, ...goodWork(40)]).score).toBe(100);
  });

  it('takes no search without a match for a failure', () => {
    expect(health(times(8, () => ran('grep -r TODO src', 'error'))).score).toBe(100);
  });

  it("is critical when troubles add up, and ignores a subagent's", () => {
    const trouble = [...times(8, () => readOf('/a')), ...times(6, () => ran('make', 'error'))];
    expect([health(trouble).state, health(trouble.map((each) => ({ ...each, agent: 'helper' }))).score]).toEqual([
      'critical',
      100,
    ]);
  });

  it('does not count a read that a compaction made necessary', () => {
    expect(health([...readOf('/a'), event('compaction'), ...readOf('/a')]).causes.map(({ kind }) => kind)).toEqual([
      'compactions',
    ]);
  });
});

describe('the line', () => {
  const reading = { tokens: 700, threshold: 1000, tokensPerTurn: 100, health: { score: 60, state: 'warning' } };

  it('comes in colour, plain and ASCII, with its own width and symbols', () => {
    expect(renderGauge(reading)).toContain('\x1b[33m30%\x1b[0m');
    expect(renderGauge(reading, { style: 'plain' })).toBe(
      '███░░░░░░░ 30% left before compaction · ~3 turns · health 60',
    );
    const symbols = { free: '=', used: '·' };
    expect(renderGauge({ ...reading, estimated: true }, { style: 'ascii', width: 4, symbols })).toBe(
      '==-- ~30% left before compaction | ~3 turns | health 60',
    );
  });

  it('fits any width by dropping its least important parts', () => {
    for (let columns = 3; columns < 70; columns++) {
      const line = renderGauge(reading, { style: 'plain', columns });
      expect([line.length <= columns, line.includes('30%')]).toEqual([true, true]);
    }
  });
});

it.each([
  { tokens: undefined, threshold: 167_000 },
  { tokens: Number.NaN, threshold: 167_000 },
  { tokens: null, threshold: 167_000 },
  { tokens: 1000, threshold: undefined, tokensPerTurn: 10 },
])('says that %j is unknown, and raises no alarm', (reading) => {
  expect(renderGauge(reading)).toBe('context unknown');
  expect(renderGauge(reading, { columns: 5 })).toBe('?');
  expect(percentLeft(reading)).toBeNaN();
  expect(stepsReached(reading)).toEqual([]);
});
