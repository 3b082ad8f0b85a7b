/** A stretch of time, in milliseconds since the epoch. */
export interface Period {
  from: number;
  to: number;
}

const DAY = 86_400_000;
const UNITS: Record<string, number> = { day: DAY, week: 7 * DAY, month: 30 * DAY, year: 365 * DAY };

/** Saves loading the parser for most queries, and keeps it from taking "may", "sat" or "2.1" for a date. */
const MENTIONS_DATE =
  /\b(?:yesterday|today|ago|(?:last|past|this) (?:\w+ )?(?:night|morning|day|week|weekend|month|year)s?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|(?:in|of|\d) may|may \d+|june|july|august|september|october|november|december|\d{4}-\d\d-\d\d)\b/i;

/** A question that names nothing but its time. */
const WHAT_HAPPENED =
  /^\W*(?:what (?:(?:did|have|was|were) (?:i|we|you) (?:been )?(?:do|done|doing|work(?:ed|ing)? on|change|get done)|happened|was done)(?: (?:on|in|during))?)?\W*$/i;

/**
 * The time that an English question points to, as loosely as people mean it, and the question without words such as
 * "last Tuesday", which the answer will not hold. A date that is named outright stays, since it may well be written.
 */
export async function findPeriod(text: string, now: Date): Promise<{ period: Period; rest: string } | undefined> {
  if (!MENTIONS_DATE.test(text)) return undefined;
  const { parse } = await import('chrono-node/en');
  const found = parse(text, now).find((result) => MENTIONS_DATE.test(`in ${result.text}`));
  if (!found) return undefined;
  const { start, end, text: words } = found;
  const date = start.date();
  // The parser takes the nearest Friday or March, and a question about the past means the last one.
  const isWeekday = start.isCertain('weekday') && !start.isCertain('day');
  if (midnight(date) > now.getTime()) {
    if (isWeekday) date.setDate(date.getDate() - 7);
    else if (!start.isCertain('year')) date.setFullYear(date.getFullYear() - 1);
  }

  const unit = UNITS[/\b(day|week|month|year)s?\b/i.exec(words)?.[1]?.toLowerCase() ?? ''];
  const isNamed = !unit && !isWeekday && !/day|night|morning|weekend|ago/i.test(words);
  const without = text.replace(words, ' ');
  const rest = WHAT_HAPPENED.test(without) ? '' : isNamed ? text : without;
  const day = midnight(date);
  if (unit && /ago/i.test(words)) return { period: { from: day - unit / 2, to: day + DAY + unit / 2 }, rest };
  if (unit) return { period: { from: day - unit / 2, to: now.getTime() + 1 }, rest };
  if (isNamed && !start.isCertain('day')) {
    const month = (offset: number) => new Date(date.getFullYear(), date.getMonth() + offset).getTime();
    return { period: { from: month(0), to: month(1) }, rest };
  }
  const days = /weekend/i.test(words) ? 1 : 0;
  const span = end ? end.date().getTime() - start.date().getTime() : 0;
  return { period: { from: day - days * DAY, to: day + span + (1 + days) * DAY }, rest };
}

function midnight(date: Date): number {
  return new Date(date).setHours(0, 0, 0, 0);
}
