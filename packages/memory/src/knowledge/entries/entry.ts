import { join, posix } from 'node:path';
import { KnowledgeEntry, oneLine } from '@carryon/core';
import { dayOf, kebabCase, listOf, readDay, textOf } from '../files/fields.ts';
import { proseLines } from '../files/markdown.ts';
import { type Page, parsePage } from '../files/page.ts';
import type { Shelf } from '../files/shelf.ts';

export const KINDS = KnowledgeEntry.shape.kind.options;
const STATUSES = KnowledgeEntry.shape.status.options;
export type Kind = KnowledgeEntry['kind'];
export type Status = KnowledgeEntry['status'];

export const FOLDERS: Record<Kind, string> = { note: 'notes', doc: 'docs', adr: 'adr' };

/** An entry as it was read, masked. */
export interface Entry extends KnowledgeEntry {
  /** Its scope and name, as in `team:notes/retry-backoff`. */
  id: string;
  scope: string;
  /** Its path in its scope's folder, without `.md`. Links use it, and so survive a move to the team. */
  name: string;
  /** If the file's name holds a secret, that is hidden here as in `name`. */
  path: string;
  /** An ADR's place in the sequence of its scope. */
  number?: number;
  /** Fields that were not understood. */
  warnings: string[];
}

/** What other tools, and ADRs, call our statuses. */
const SYNONYMS: Record<string, Status> = {
  accepted: 'active',
  proposed: 'draft',
  archived: 'deprecated',
  stale: 'deprecated',
  obsolete: 'deprecated',
  rejected: 'deprecated',
};

/** `name` in kebab-case. C++ and C# would otherwise both be C. */
export const tagOf = (name: string) =>
  kebabCase(name.replace(/(?<=\w)\+\+/, 'pp').replace(/(?<=\b\w)#(?!\w)/, '-sharp'));

export function tagsOf(value: unknown): string[] {
  const hasCommas = typeof value === 'string' && /[,;]/.test(value);
  return [...new Set(listOf(value, hasCommas ? /[,;]|\s#/ : /\s/).map(tagOf))].filter(Boolean);
}

export function adrNumber(file: string): number | undefined {
  const digits = /^adr\/(?:.*\/)?(?:adr-?)?(\d{1,6})(?!\d)[^/]*$/i.exec(file)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export const isEntryFile = (file: string) => file !== 'README.md' && file !== 'TAGS.md';

/** Makes the most of a page, however it was written. `file` and `changedAt` stand in for what it does not say. */
export function interpret({ fields, body }: Page, file: string, changedAt: Date) {
  const warnings: string[] = [];
  const understood = <T>(name: string, read: (text: string) => T | undefined, advice: string) => {
    const text = textOf(fields[name]);
    const value = text === undefined ? undefined : read(text);
    if (text !== undefined && value === undefined) warnings.push(`${name} is "${oneLine(text, 40)}": ${advice}`);
    return value;
  };
  const day = (name: string) => understood(name, readDay, 'write it as YYYY-MM-DD');
  const created = day('created') ?? day('date');
  const updated = day('updated');
  const status = understood('status', statusOf, `it counts as a draft until it is one of ${STATUSES.join(', ')}`);
  const kind = understood(
    'kind',
    (text) => KINDS.find((each) => each === text.toLowerCase()),
    `use ${KINDS.join(', ')}`,
  );
  const heading = () =>
    proseLines(body)
      .find(({ line }) => line.startsWith('# '))
      ?.line.slice(2);

  const entry: KnowledgeEntry = {
    kind: kind ?? KINDS.find((each) => file.startsWith(`${FOLDERS[each]}/`)) ?? 'note',
    title: textOf(fields.title) ?? textOf(heading()) ?? posix.basename(file, '.md').replace(/[-_]+/g, ' '),
    author: textOf(fields.author),
    created: created ?? updated ?? dayOf(changedAt),
    updated: updated ?? created ?? dayOf(changedAt),
    status: status ?? (textOf(fields.status) ? 'draft' : 'active'),
    tags: tagsOf(fields.tags),
    session: textOf(fields.session),
    see: listOf(fields.see),
    ref: listOf(fields.ref),
    supersededBy: textOf(fields.supersededBy),
    pinned: /^(?:true|yes)$/i.test(textOf(fields.pinned) ?? '') || undefined,
    model: textOf(fields.model),
    source: textOf(fields.source),
    body,
  };
  return { entry, warnings };
}

function statusOf(text: string): Status | undefined {
  const [word = ''] = kebabCase(text).split('-');
  return STATUSES.find((each) => each === word) ?? (Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word] : undefined);
}

/** Masked before it is interpreted: a secret that had been made into a tag would no longer be recognised. */
export function maskedPage(text: string, path: string, mask: Shelf['mask']): Page {
  const { fields, body } = parsePage(text, path);
  const masked = (value: unknown): unknown =>
    typeof value === 'string' ? mask(value) : Array.isArray(value) ? value.map(masked) : undefined;
  const known = Object.keys(fields).filter((name) => name === 'date' || Object.hasOwn(KnowledgeEntry.shape, name));
  return { fields: Object.fromEntries(known.map((name) => [name, masked(fields[name])])), body: mask(body) };
}

export function readEntry(shelf: Shelf, file: string): Entry {
  const text = shelf.read(file);
  const shown = shelf.shown(file, text);
  const path = join(shelf.root, shown);
  const name = shown.slice(0, -'.md'.length);
  const { entry, warnings } = interpret(
    maskedPage(text, path, shelf.mask),
    shown,
    shelf.stat(file)?.mtime ?? new Date(),
  );
  // A tag is spelt as a name is, and may have been made before its secret was known.
  entry.tags = entry.tags.map((tag) => shelf.shown(tag));
  entry.see = entry.see?.map((link) => shelf.shown(link));
  entry.supersededBy &&= shelf.shown(entry.supersededBy);
  return { id: `${shelf.name}:${name}`, scope: shelf.name, name, path, number: adrNumber(file), ...entry, warnings };
}

/** Whether it still says what is so. */
export const isCurrent = ({ status }: { status: string }) => status === 'active' || status === 'draft';
