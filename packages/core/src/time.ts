/** A harness's time as an event's `at`, or undefined if it is none. Past the year 9999, those would not sort as text. */
export function timestampOf(time: string | number): string | undefined {
  const text: string | null = new Date(time).toJSON();
  return text?.length === 24 ? text : undefined;
}
