import { freeName } from '../files/fields.ts';
import type { Library } from '../library.ts';
import type { Entry } from './entry.ts';

type Named = Pick<Entry, 'scope' | 'name'>;

/** Keeps an entry's text before a model rewrites it, and returns the copy's path. Hold the lock. */
export function keepVersion(library: Library, { scope, name }: Named, text: string): string {
  const { versions } = library;
  const stem = freeName(`${scope}/${name}/${library.today()}`, (each) => versions.stat(`${each}.md`) !== undefined);
  versions.write(`${stem}.md`, text);
  return versions.shownPath(`${stem}.md`);
}

/** The paths of those copies. */
export function earlierVersions({ versions }: Library, { scope, name }: Named): string[] {
  return versions.files(`${scope}/${name}`).map((file) => versions.shownPath(file));
}
