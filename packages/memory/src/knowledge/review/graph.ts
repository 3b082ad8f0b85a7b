import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { unescape as decodeLink } from 'node:querystring';
import { marked } from 'marked';
import type { Entry } from '../entries/entry.ts';
import { isUrl, linksAmong, linkTo, namedLinks, stemOf } from '../entries/links.ts';
import type { Library } from '../library.ts';
import type { Finding } from './finding.ts';
import { listFix } from './fixes.ts';

/** How entries stand to each other and to the code. */
export interface Graph {
  /** Links count in both directions. */
  neighbours: Map<Entry, Set<Entry>>;
  /** What each entry's links lead to, by the target as it is written. */
  targets: Map<Entry, Map<string, Entry>>;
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
export const withoutLine = (path: string) => path.replace(/#.*|:\d+(?:[-:]\d+)?$/, '');

/** The file that a citation names, from the worktree's root. */
export function citedPath({ options: { worktree } }: Library, citation: string): string {
  return relative(worktree, resolve(worktree, withoutLine(citation)))
    .split(sep)
    .join('/');
}

export function graphOf(library: Library, entries: Entry[]): Graph {
  const { worktree } = library.options;
  const follow = linksAmong(entries);
  const graph: Graph = {
    neighbours: new Map(entries.map((entry) => [entry, new Set()])),
    targets: new Map(entries.map((entry) => [entry, new Map()])),
    cited: new Map(),
    broken: [],
  };

  for (const entry of entries) {
    /** False if `target` is no entry. */
    const connect = (target: string) => {
      const other = follow(target, entry);
      if (other) graph.targets.get(entry)?.set(target, other);
      if (other && other !== entry) {
        graph.neighbours.get(other)?.add(entry);
        graph.neighbours.get(entry)?.add(other);
      }
      return other !== undefined;
    };
    const report = (target: string, fixes?: Finding['fixes']) =>
      graph.broken.push({ type: 'broken-link', subject: entry.id, detail: `links to ${target}`, fixes });

    for (const target of namedLinks(entry).filter((each) => !isUrl(each) && !connect(each))) {
      const moved = follow(stemOf(target), entry);
      const what = moved ? `Point ${entry.id} at ${moved.id}` : `Remove the link to ${target} from ${entry.id}`;
      const mend = (links: string[]) =>
        links.flatMap((each) => (each !== target ? each : moved ? linkTo(moved, entry) : []));
      // What has taken an entry's place is for a person to say.
      report(target, entry.see?.includes(target) ? [listFix(library, entry, 'see', what, mend)] : []);
    }
    const files = (entry.ref ?? []).filter((each) => !isUrl(each) && !connect(each));
    for (const target of bodyLinks(entry.body).filter((each) => !connect(each))) {
      const file = withoutLine(target);
      const path = [resolve(dirname(entry.path), file), join(worktree, file)].find(existsSync);
      if (path) files.push(path);
      else if (entry.scope !== 'global') report(target);
    }
    // A global entry's files may be those of any project.
    const paths =
      entry.scope === 'global'
        ? []
        : files.map((file) => citedPath(library, file)).filter((path) => !path.startsWith('..'));
    graph.cited.set(entry, [...new Set(paths)]);
  }
  return graph;
}
