import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Entry, isCurrent } from '../entries/entry.ts';
import { filed, listEntries } from '../entries/read.ts';
import { dayOf } from '../files/fields.ts';
import { HIDDEN } from '../files/names.ts';
import { withMaskedFields } from '../files/page.ts';
import type { Library } from '../library.ts';
import { FINDING_TYPES, type Finding, groupBy } from './finding.ts';
import { listFix } from './fixes.ts';
import { citedPath, type Graph, graphOf } from './graph.ts';
import { tagFindings } from './tags.ts';
import { unlinkedFindings } from './unlinked.ts';

export interface ReviewOptions {
  /** An entry that has not been updated for longer than this is stale. 90 by default. */
  staleDays?: number;
  /** When each of these files last changed; any time before the day `since` will do. Paths are from the worktree's root. */
  changes?(paths: string[], since: string): Promise<Map<string, Date>>;
}

export interface HealthReview {
  entries: Entry[];
  /** The gravest first. */
  findings: Finding[];
  statistics: { entries: number; links: number; modelWritten: number } & Record<
    'scopes' | 'kinds' | 'statuses' | 'tags',
    Record<string, number>
  >;
}

/** Checks every entry. It changes nothing, and its cost is linear in the number of entries. */
export async function reviewHealth(
  library: Library,
  { staleDays = 90, changes }: ReviewOptions = {},
): Promise<HealthReview> {
  const { entries, problems } = listEntries(library);
  const graph = graphOf(library, entries);
  const findings: Finding[] = [
    ...problems.map((detail): Finding => ({ type: 'unreadable', subject: '', detail })),
    ...entries.flatMap((entry) => ownFindings(library, entry, staleDays)),
    ...graph.broken,
    ...(await fileFindings(library, graph, changes)),
    ...duplicateNumbers(entries),
    ...orphans(graph),
    ...unlinkedFindings(library, entries, graph),
    ...tagFindings(library, entries),
  ];
  // What seems broken or unused may only belong to an entry that cannot be read just now.
  for (const finding of problems.length > 0 ? findings : [])
    if (finding.type === 'broken-link' || finding.type === 'unused-tag') finding.fixes = [];
  findings.sort((a, b) => FINDING_TYPES.indexOf(a.type) - FINDING_TYPES.indexOf(b.type));
  return { entries, findings, statistics: statisticsOf(entries, graph) };
}

function ownFindings(library: Library, entry: Entry, staleDays: number): Finding[] {
  const { id: subject, path, updated, warnings } = entry;
  const findings = warnings.map((detail): Finding => ({ type: 'bad-field', subject, detail }));
  const age = Math.round((Date.parse(library.today()) - Date.parse(updated)) / 86_400_000);
  if (age > staleDays && isCurrent(entry))
    findings.push({ type: 'stale', subject, detail: `was last updated ${age} days ago` });

  const { shelf, file } = filed(library, entry);
  const text = shelf.read(file);
  if (shelf.mask(text) !== text) {
    const change = (present = '') => shelf.mask(withMaskedFields(present, path, shelf.mask));
    const fixes = [{ shelf, file, what: `Mask ${subject}`, change }];
    findings.push({ type: 'secret', subject, detail: 'holds a secret, or private or forgotten text', fixes });
  }
  if (file.includes(HIDDEN))
    findings.push({ type: 'secret', subject, detail: "has a secret in its file's name: rename the file" });
  return findings;
}

async function fileFindings(library: Library, { cited }: Graph, changes: ReviewOptions['changes']) {
  const citing = [...cited].filter(([entry, paths]) => isCurrent(entry) && paths.length > 0);
  const paths = new Set(citing.flatMap(([, each]) => each));
  const present = new Set([...paths].filter((path) => existsSync(join(library.options.worktree, path))));
  const [oldest] = citing.map(([{ updated }]) => updated).sort();
  const times = oldest === undefined ? undefined : await changes?.([...present], oldest);

  return citing.flatMap(([entry, each]) =>
    each.flatMap((path): Finding[] => {
      const subject = entry.id;
      const time = times?.get(path);
      if (present.has(path))
        return time && isOlder(library, entry, time)
          ? [{ type: 'changed-file', subject, detail: `cites ${path}, changed on ${dayOf(time)}` }]
          : [];
      const drop = (refs: string[]) => refs.filter((ref) => citedPath(library, ref) !== path);
      const fixes = [listFix(library, entry, 'ref', `Remove ${path} from what ${subject} cites`, drop)];
      return [{ type: 'missing-file', subject, detail: `cites ${path}, which is gone`, fixes }];
    }),
  );
}

/** An entry gives only its day. Within that day, its file's time decides. */
function isOlder(library: Library, entry: Entry, time: Date): boolean {
  if (dayOf(time) !== entry.updated) return dayOf(time) > entry.updated;
  const { shelf, file } = filed(library, entry);
  return time > (shelf.stat(file)?.mtime ?? time);
}

/** Two clones can each take the next number, and git merges the two files without a word. */
function duplicateNumbers(entries: Entry[]): Finding[] {
  const groups = groupBy(entries, ({ scope, number }) => (number === undefined ? [] : [`${scope} ${number}`]));
  return [...groups.values()].flatMap(([first, ...others]) =>
    others.map(
      ({ id }): Finding => ({ type: 'duplicate-number', subject: id, detail: `has the number of ${first?.id}` }),
    ),
  );
}

function orphans({ neighbours }: Graph): Finding[] {
  const alone = [...neighbours].filter(([entry, { size }]) => size === 0 && isCurrent(entry) && neighbours.size > 1);
  return alone.map(([{ id }]) => ({ type: 'orphan', subject: id, detail: 'has no link to or from another entry' }));
}

function statisticsOf(entries: Entry[], { neighbours }: Graph): HealthReview['statistics'] {
  const tally = (keysOf: (entry: Entry) => string[]) => {
    const counts = [...groupBy(entries, keysOf)].map(([key, { length }]) => [key, length] as const);
    return Object.fromEntries(counts.sort((a, b) => b[1] - a[1]));
  };
  return {
    entries: entries.length,
    links: [...neighbours.values()].reduce((sum, { size }) => sum + size, 0) / 2,
    modelWritten: entries.filter(({ model }) => model).length,
    scopes: tally(({ scope }) => [scope]),
    kinds: tally(({ kind }) => [kind]),
    statuses: tally(({ status }) => [status]),
    tags: tally(({ tags }) => tags),
  };
}
