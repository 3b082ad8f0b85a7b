import { oneLine } from '@carryon/core';

/** Rows in aligned columns. On a terminal the last column is cut to fit. */
export function table(rows: string[][]): string {
  const widths =
    rows[0]?.slice(0, -1).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  const room = (process.stdout.columns || 400) - widths.reduce((sum, width) => sum + width + 2, 0);
  const cell = (text: string, column: number) =>
    column < widths.length ? text.padEnd(widths[column] ?? 0) : oneLine(text, Math.max(room, 40));
  return rows.map((row) => row.map(cell).join('  ').trimEnd()).join('\n');
}

export function count(number: number, noun: string): string {
  // Loading the locale takes as long as starting Node.
  const digits = number < 1000 ? number : number.toLocaleString('en');
  return `${digits} ${noun}${number === 1 ? '' : 's'}`;
}

/** In the user's time zone, to the minute. */
export function localTime(timestamp: string): string {
  const time = new Date(timestamp);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}
