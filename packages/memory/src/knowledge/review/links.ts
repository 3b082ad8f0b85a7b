import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { unescape as decodeLink } from 'node:querystring';
import { marked } from 'marked';
import { type Entry, isCurrent } from '../entries/entry.ts';
import { isUrl, linksAmong, namedLinks, stemOf } from '../entries/links.ts';
import { linkTo } from '../entries/write.ts';
import type { Library } from '../library.ts';
import { type Finding, groupBy } from './finding.ts';
import { listFix } from './fixes.ts';

/** How entries stand to each other and to the code. */
export interface Graph {
  /** Links count in both directions. */
  neighbours: Map<Entry, Set<Entry>>;
  /** The files that each entry cites, from the worktree's root. */
  cited: Map<Entry, string[]>;
  broken: Finding[];
}

function bodyLinks(body: string): string[] {
  const targets: string[] = [];
  if (!/\]\(|\]:/.test(body)) return targets;
  marked.walkTokens(marked.lexer(body), (token) => {
    if (token.type === 'link' && !isUrl(token.href)) targets.push(decodeLink(token.href));
  });
  return targets;
}

/** A citation may name a line, as `a.ts:12` or `a.ts#L12` does. */
const withoutLine = (path: string) => path.replace(/#.*|:\d+(?:[-:]\d+)?$/, '');

export function graphOf(library: Library, entries: Entry[]): Graph {
  const { worktree } = library.options;
  const follow = linksAmong(entries);
  const graph: Graph = {
    neighbours: new Map(entries.map((entry) => [entry, new Set()])),
    cited: new Map(),
    broken: [],
  };
  const inWorktree = (path: string) => relative(worktree, resolve(worktree, path)).split(sep).join('/');

  for (const entry of entries) {
    const connect = (target: string) => {
      const other = follow(target, entry);
      if (!other || other === entry) return other;
      graph.neighbours.get(other)?.add(entry);
      return graph.neighbours.get(entry)?.add(other);
    };
    const report = (target: string, fixes?: Finding['fixes']) =>
      graph.broken.push({ type: 'broken-link', subject: entry.id, detail: `links to ${target}`, fixes });

    for (const target of namedLinks(entry).filter((each) => !isUrl(each) && !connect(each))) {
      const moved = follow(stemOf(target), entry);
      const what = moved ? `Point ${entry.id} at ${moved.id}` : `Remove the link to ${target} from ${entry.id}`;
      const mend = (links: string[]) =>
        links.flatMap((each) => (each !== target ? each : moved ? linkTo(moved, entry) : []));
      report(target, [listFix(library, entry, 'see', what, mend)]);
    }
    const files = (entry.ref ?? []).filter((each) => !isUrl(each) && !connect(each)).map(withoutLine);
    for (const target of bodyLinks(entry.body).filter((each) => !connect(each))) {
      const path = [dirname(entry.path), worktree].map((base) => join(base, withoutLine(target))).find(existsSync);
      if (path) files.push(path);
      else if (entry.scope !== 'global') report(target);
    }
    // A global entry's files may be those of any project.
    const paths = entry.scope === 'global' ? [] : files.map(inWorktree).filter((path) => !path.startsWith('..'));
    graph.cited.set(entry, [...new Set(paths)]);
  }
  return graph;
}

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
