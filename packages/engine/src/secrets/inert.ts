import { findPlaceholders } from '@carryon/shield';

/**
 * `text` with every placeholder in the form that never resolves. Otherwise someone else's note could have the agent
 * write one of this user's secrets to a file.
 */
export function withInertPlaceholders(text: string): string {
  return findPlaceholders(text).reduce(
    (result, placeholder) => result.replaceAll(placeholder, placeholder.replace(/[^_]+$/, 'MASKED}}')),
    text,
  );
}

/** The same for every string of a JSON value. */
export function inert<T>(value: T): T {
  return JSON.parse(withInertPlaceholders(JSON.stringify(value)));
}
