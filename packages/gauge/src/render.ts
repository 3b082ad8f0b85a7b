import type { Health } from './health.ts';
import {
  DEFAULT_THRESHOLDS,
  isKnown,
  type Level,
  percentLeft,
  type Reported,
  type Thresholds,
  turnsLeft,
} from './level.ts';

export interface Reading extends Level {
  tokensPerTurn?: number;
  health?: Pick<Health, 'score' | 'state'>;
}

export interface GaugeOptions {
  /** `color` by default. Pass `plain` where NO_COLOR is set. */
  style?: 'color' | 'plain' | 'ascii';
  /** The bar's cells: 10 by default, and 0 for no bar. */
  width?: number;
  /** For the room that is left, and the room that is used. The ASCII style takes them only if they are ASCII. */
  symbols?: { free?: string; used?: string };
  thresholds?: Thresholds;
  /** The most that the line may take. It drops its least important parts to fit. */
  columns?: number;
}

/** A piece of the line, for a host that draws with colours of its own. */
export interface Segment {
  text: string;
  tone?: 'good' | 'warning' | 'critical';
}

const SYMBOLS = { free: '█', used: '░', separator: ' · ' };
const ASCII_SYMBOLS = { free: '#', used: '-', separator: ' | ' };
const UNKNOWN = 'context unknown';
const ANSI = { good: 32, warning: 33, critical: 31 };

/** The fullest form of the gauge that fits. */
export function gaugeSegments(reading: Reported<Reading>, options: GaugeOptions = {}): Segment[] {
  const { style = 'color', width = 10, thresholds = DEFAULT_THRESHOLDS, columns = Number.POSITIVE_INFINITY } = options;
  if (!isKnown(reading)) return [{ text: columns < UNKNOWN.length ? '?' : UNKNOWN }];
  const chosen = Object.entries(options.symbols ?? {}).filter(
    ([, symbol]) => symbol && (style !== 'ascii' || /^[ -~]$/.test(symbol)),
  );
  const { free, used, separator } = { ...(style === 'ascii' ? ASCII_SYMBOLS : SYMBOLS), ...Object.fromEntries(chosen) };
  const left = percentLeft(reading);
  const tone = left <= thresholds.urgent ? 'critical' : left <= thresholds.suggestClear ? 'warning' : 'good';

  const cells = Math.ceil((left * width) / 100);
  const bar: Segment[] =
    width > 0 ? [{ text: free.repeat(cells), tone }, { text: `${used.repeat(width - cells)} ` }] : [];
  const percent: Segment = { text: `${reading.estimated ? '~' : ''}${left}%`, tone };
  const count = turnsLeft(reading, reading.tokensPerTurn);
  // Far ahead, the count says more about the last few turns than about the next hundred.
  const turnsText = count === 0 ? 'last turn' : `~${count} turn${count === 1 ? '' : 's'}`;
  const turns: Segment[] = count === undefined || count > 99 ? [] : [{ text: separator + turnsText }];
  const { health } = reading;
  const trouble: Segment[] =
    health && health.state !== 'healthy'
      ? [{ text: separator }, { text: `health ${health.score}`, tone: health.state }]
      : [];

  const forms = [
    [...bar, percent, { text: ' left before compaction' }, ...turns, ...trouble],
    [...bar, percent, { text: ' left' }, ...turns, ...trouble],
    [percent, { text: ' left' }, ...turns, ...trouble],
    [percent, { text: ' left' }, ...trouble],
    [percent, { text: ' left' }],
  ];
  const fitting = forms.find((form) => [...form.map(({ text }) => text).join('')].length <= columns) ?? [percent];
  return fitting.filter(({ text }) => text).map((segment) => (style === 'color' ? segment : { text: segment.text }));
}

/** The gauge as one line for a terminal. */
export function renderGauge(reading: Reported<Reading>, options: GaugeOptions = {}): string {
  return gaugeSegments(reading, options)
    .map(({ text, tone }) => (tone ? `\x1b[${ANSI[tone]}m${text}\x1b[0m` : text))
    .join('');
}
