import { singleLine } from './markdown.ts';

export const textOf = (value: unknown) => (typeof value === 'string' && singleLine(value)) || undefined;

/** A list's texts, or the parts of one text. */
export function listOf(value: unknown, separator = /[,\n]/): string[] {
  const items: unknown[] = Array.isArray(value) ? value : typeof value === 'string' ? value.split(separator) : [];
  return items.flatMap((item) => textOf(item) ?? []);
}

/** In the user's time zone. */
export function dayOf(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function calendarDay(year = '', month = '', day = ''): string | undefined {
  const iso = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  // Date takes 31 February for 3 March.
  return new Date(iso).toJSON()?.startsWith(iso) ? iso : undefined;
}

/** The day that `text` names. Undefined if it names none, or could name two, as 03/01/2026 does. */
export function readDay(text: string): string | undefined {
  const yearFirst = /^(\d{4})\D\s?(\d\d?)\D\s?(\d\d?)(?!\d)/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)(?!\d)/.exec(text);
  if (yearFirst) return calendarDay(...yearFirst.slice(1));

  const [, first, separator, second, year] = /^(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4})(?!\d)/.exec(text) ?? [];
  if (year) {
    const dayFirst = calendarDay(year, second, first);
    const monthFirst = calendarDay(year, first, second);
    // Those who write dots put the day first.
    if (separator === '.' || !monthFirst || dayFirst === monthFirst) return dayFirst;
    return dayFirst ? undefined : monthFirst;
  }
  const hasMonthName = /\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)/i.test(text) && /\d{4}/.test(text);
  const spelled = new Date(text.replace(/(?<=\d)(?:st|nd|rd|th)\b/, ''));
  return hasMonthName && !Number.isNaN(spelled.getTime()) ? dayOf(spelled) : undefined;
}

/** Lower case words of any script, joined by hyphens. */
export function kebabCase(text: string): string {
  return (
    text
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}]+/gu) ?? []
  ).join('-');
}

const SLUG_LENGTH = 60;

/** A name for a file on any system. Whatever the title is, it holds no dot and no slash. */
export function slugOf(title: string): string {
  const words = kebabCase(title.replace(/\{\{\w+\}\}/g, ' '));
  const cut = [...words].slice(0, SLUG_LENGTH).join('');
  const slug = cut === words ? words : cut.replace(/-[^-]{0,20}$/, '');
  const isReserved = /^(?:con|prn|aux|nul|com\d|lpt\d|readme|tags)$/.test(slug);
  return isReserved ? `${slug}-1` : slug || 'untitled';
}

/** `stem`, or else the first of `stem-2`, `stem-3`, … that is not taken. */
export function freeName(stem: string, isTaken: (name: string) => boolean): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem}-${count}`;
    if (!isTaken(name)) return name;
  }
}
