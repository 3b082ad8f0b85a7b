import { KnowledgeEntry } from '@carryon/core';
import {
  interpret,
  listOf,
  type NewEntry,
  type Page,
  parsePage,
  refuseConflict,
  sectionsOf,
  splitPage,
} from '@carryon/memory/internal/knowledge';
import { changedAt, readText } from './files.ts';

/** Models wrote most of these headers, so one that is not YAML is read as `name: value` lines. */
export function readPage(path: string): Page & { text: string } {
  const text = readText(path);
  refuseConflict(text, path);
  try {
    return { ...parsePage(text, path), text };
  } catch {
    const { matter = '', body } = splitPage(text);
    const pairs = [...matter.matchAll(/^([\w-]+):(.*(?:\n\s*- .*)*)/gm)];
    return { fields: Object.fromEntries(pairs.map(([, name, value = '']) => [name, looseValue(value)])), body, text };
  }
}

function looseValue(text: string): string | string[] {
  const unquoted = (part: string) => part.trim().replace(/^(["'])(.*)\1$/, '$2');
  if (text.includes('\n'))
    return text
      .split(/\n\s*- /)
      .map(unquoted)
      .filter(Boolean);
  const inner = /^\[([^\]]*)\]?$/.exec(text.trim())?.[1];
  return inner === undefined ? unquoted(text) : inner.split(',').map(unquoted);
}

/** A page as an entry, with the fields that mean nothing to carryon kept beside the others. */
export function entryOf(page: Page, path: string): NewEntry {
  const { title, author, created, updated, status, body } = interpret(page, path, changedAt(path)).entry;
  const unknown = Object.entries(page.fields).filter(([name]) => !Object.hasOwn(KnowledgeEntry.shape, name));
  // As they were written: the shield would not know a secret that had been put in kebab-case.
  const tags = listOf(page.fields.tags, /[\s,]+/);
  return { kind: 'note', title, author, created, updated, status, tags, body, more: Object.fromEntries(unknown) };
}

/** The text under the first heading that starts so, in any letter case. */
export function section(markdown: string, start: string): string | undefined {
  const isWanted = (title: string) => title.toLowerCase().startsWith(start.toLowerCase());
  return sectionsOf(markdown, 3).find(({ title }) => isWanted(title))?.text || undefined;
}

/** The items of a list, or the paragraphs of other text. */
export function points(text: string | undefined): string[] | undefined {
  return text
    ?.split(/(?:^|\n)(?:[-*+]|\d+[.)]) |\n\n/)
    .map((point) => point.trim())
    .filter(Boolean);
}
