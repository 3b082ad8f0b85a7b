import { type Entry, isCurrent } from '../entries/entry.ts';
import { linkTo } from '../entries/links.ts';
import type { Library } from '../library.ts';
import { type Finding, groupBy } from './finding.ts';
import { listFix } from './fixes.ts';
import type { Graph } from './graph.ts';

/** A tag that few entries have says as much as two common ones. */
const RARE = 4;
const TAGS_PAIRED = 8;

/**
 * Entries that share tags and no link. Each is compared only with the one before it under each pair of tags, so the
 * cost and the number of findings grow with the number of entries, not with its square.
 */
export function unlinkedFindings(library: Library, entries: Entry[], { neighbours }: Graph): Finding[] {
  const current = entries.filter(isCurrent);
  const users = groupBy(current, ({ tags }) => tags);
  const latest = new Map<string, Entry>();
  const findings: Finding[] = [];
  for (const entry of current) {
    const tags = entry.tags.slice(0, TAGS_PAIRED).sort();
    const pairs = tags.flatMap((tag, index) => tags.slice(index + 1).map((other) => `${tag}, ${other}`));
    const keys = [...pairs, ...tags.filter((tag) => (users.get(tag)?.length ?? 0) <= RARE)];
    const linked = [...(neighbours.get(entry) ?? [])];
    const isLinked = (key: string) => linked.some((other) => key.split(', ').every((tag) => other.tags.includes(tag)));
    const key = keys.find((each) => latest.has(each) && !isLinked(each));
    const other = latest.get(key ?? '');
    for (const each of keys) latest.set(each, entry);
    if (!other) continue;

    // The link goes in the entry that fewer people have.
    const reach = ({ scope }: Entry) => ['personal', 'global', 'team'].indexOf(scope);
    const [from, to] = reach(other) < reach(entry) ? [other, entry] : [entry, other];
    const fix = listFix(library, from, 'see', `Link ${from.id} to ${to.id}`, (links) => [...links, linkTo(to, from)]);
    const fixes = from.scope === 'global' && to.scope === 'team' ? [] : [fix];
    findings.push({ type: 'unlinked', subject: from.id, detail: `shares ${key} with ${to.id}`, fixes });
  }
  return findings;
}
