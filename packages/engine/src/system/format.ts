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
