// For a harness's JSON, whose shapes vary with its version. None of these throws.

/** One member of what may be an object. */
export const member = (value: unknown, name: string): unknown =>
  typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;

/** A member that says something: a text that is not empty, or a number, as text. */
export function field(value: unknown, name: string): string | undefined {
  const found = member(value, name);
  return (typeof found === 'string' || typeof found === 'number') && found !== '' ? String(found) : undefined;
}

/** A member that is a text, or else an empty one. */
export function textField(value: unknown, name: string): string {
  const found = member(value, name);
  return typeof found === 'string' ? found : '';
}
