import { CarryonError } from '@carryon/core';
import ms, { type StringValue } from 'ms';

/** The time that some words name. `to` is not included, and for a moment is the same as `from`. */
export interface Stretch {
  from: Date;
  to: Date;
}

type Unit = 'day' | 'week' | 'month' | 'year';

const HOW = 'Give a date such as 2026-03-01, a span such as 12h or 7d, or words such as yesterday or "last friday".';

const moment = (date: Date): Stretch => ({ from: date, to: date });

/** The day, week, month or year that holds `date`, in the user's time zone. A week starts on Monday. */
function whole(unit: Unit, date: Date): Stretch {
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  const start = {
    day: (next: number) => new Date(year, month, day + next),
    week: (next: number) => new Date(year, month, day - ((date.getDay() + 6) % 7) + 7 * next),
    month: (next: number) => new Date(year, month + next),
    year: (next: number) => new Date(year + next, 0),
  }[unit];
  return { from: start(0), to: start(1) };
}

/** Reads a time as people give it: `2026-03-01`, `7d`, `yesterday`, `last week`, `March 3`. It throws if it cannot. */
export async function readWhen(typed: string, now: Date): Promise<Stretch> {
  const text = typed.trim();
  // Taken for minutes, `gc --older-than 6m` would remove nearly everything.
  if (/^[\d.]+ ?m$/i.test(text))
    throw new CarryonError('usage', `"${text}" could be minutes or months.`, 'Write 30min or 180d.');
  const stretch = /^\d{4}(?:$|-\d\d)/.test(text)
    ? fromIso(text)
    : (fromSpan(text, now) ?? (await fromWords(text, now)));
  if (!stretch || Number.isNaN(stretch.from.getTime()))
    throw new CarryonError('usage', `"${text}" is not a time that carryon can read.`, HOW);
  return stretch;
}

function fromIso(text: string): Stretch | undefined {
  const day = `${text}-01-01`.slice(0, 10);
  // Date takes 31 February for 3 March.
  if (!new Date(day).toJSON()?.startsWith(day)) return undefined;
  if (text.length > day.length) return moment(new Date(text));
  return whole(text === day ? 'day' : text.includes('-') ? 'month' : 'year', new Date(`${day}T00:00`));
}

function fromSpan(text: string, now: Date): Stretch | undefined {
  const span: number | undefined = /^[\d.]+ ?[a-z]+$/i.test(text) ? ms(text as StringValue) : undefined;
  return span === undefined ? undefined : moment(new Date(now.getTime() - span));
}

async function fromWords(text: string, now: Date): Promise<Stretch | undefined> {
  const [, which, unit] = /^(this|last) (week|month|year)$/.exec(text.toLowerCase()) ?? [];
  if (unit) {
    const present = whole(unit as Unit, now);
    return which === 'this' ? present : whole(unit as Unit, new Date(present.from.getTime() - 1));
  }
  // Which of 3/4 is the month depends on who is asking.
  if (/^\d\d?[/.]\d/.test(text) && !/ago$/i.test(text)) return undefined;
  const { parse } = await import('chrono-node/en');
  const [found] = parse(text, now);
  if (found?.text !== text) return undefined;
  const { start } = found;
  const date = start.date();
  const isMonth = start.isCertain('month') && !start.isCertain('day') && !/ago|past|last/i.test(text);
  // The parser takes the nearest Friday or March, and whoever looks back means the last one.
  if (whole('day', date).from > now && !start.isCertain('year')) {
    if (start.isCertain('month')) date.setFullYear(date.getFullYear() - 1);
    else date.setDate(date.getDate() - 7);
  }
  return start.isCertain('hour') ? moment(date) : whole(isMonth ? 'month' : 'day', date);
}
