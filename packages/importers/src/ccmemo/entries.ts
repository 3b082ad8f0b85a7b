import { existsSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { type ImportedEntry, type ImportItem, type Origin, readDay, textOf } from '@carryon/memory/internal/knowledge';
import { attempt, filesIn, readText, skipped } from '../files.ts';
import { entryOf, readPage, section } from '../pages.ts';

const ENTRIES = 'knowledge/entries';
const REGISTRY = 'knowledge/CLAUDE.md';
const LINK = /^\s*[-*] +(see|ref|amends|extends): *(?:\[.*?\]\(([^)\s]+)\)|<?(https?:[^\s>]+))/gm;

export function readRegistry(root: string, origin: Origin): ImportItem[] {
  if (!existsSync(join(root, REGISTRY))) return [];
  return attempt(REGISTRY, () => {
    const [, rest = ''] = readText(join(root, REGISTRY)).split(/^#+ Tag Registry.*\n/im);
    const lines = (section(`## Tags\n${rest.replace(/^###+ .*/gm, '')}`, 'Tags') ?? '').split('\n');
    return lines.flatMap((line) => {
      // Its count is left out.
      const [names = '', description = ''] = line.replace(/\s*\(\d+\)\s*$/, '').split(/ +[—–] +(.*)/);
      const quoted = /^[-*\s]*`/.test(names) ? names.match(/(?<=`)#?[\p{L}\p{N}][^`\s]*(?=`)/gu) : undefined;
      const tags = quoted ?? names.match(/(?<=^\s*[-*] +)#?[^\s`]+$/) ?? [];
      return tags.map((tag): ImportItem => ({ type: 'tag', source: REGISTRY, origin, tag, description }));
    });
  });
}

export function readEntries(root: string, origin: Origin): ImportItem[] {
  return filesIn(root, ENTRIES).flatMap((source) =>
    attempt(source, () =>
      source.endsWith('.md') ? readEntry(root, source, origin) : skipped(source, 'It is not Markdown.'),
    ),
  );
}

function readEntry(root: string, source: string, origin: Origin): ImportedEntry {
  const path = join(root, source);
  const page = readPage(path);
  const { fields } = page;
  // A name such as 20260314-093000-author-slug.md stands in for a header that is missing.
  const [, day = '', stem] = /^(?:(\d{8})-\d{6}-)?(.*)\.md$/.exec(posix.basename(source)) ?? [];
  const fallback = { created: readDay(day), ...(!/^# /m.test(page.body) && { title: stem?.replaceAll('-', ' ') }) };
  const entry = entryOf({ ...page, fields: { ...fallback, ...fields } }, path);

  const links: ImportedEntry['links'] = [];
  const ref: string[] = [];
  let { body } = page;
  for (const [, kind, href, url] of page.body.matchAll(LINK)) {
    const target = href ?? url ?? '';
    if (/^\w+:\/\//.test(target)) ref.push(target);
    else if (kind !== 'ref' || isEntry(root, target)) links.push({ source: sourceOf(target), href: target });
    else {
      const cited = citation(root, path, target);
      ref.push(cited);
      body = body.replaceAll(`](${target})`, () => `](${cited})`);
    }
  }
  const successor = textOf(fields.superseded_by);
  if (successor) links.push({ source: sourceOf(successor), href: successor, isSuccessor: true });
  const kind = ['overview', 'synthesis'].includes(String(fields.type)) ? 'doc' : 'note';
  return { type: 'entry', source, origin, entry: { ...entry, kind, ref, body }, links };
}

/** Links are from the root of the entries, wherever the file that holds them is. */
const sourceOf = (href: string) => posix.join(ENTRIES, href.replace(/#.*/, ''));

const isEntry = (root: string, href: string) =>
  sourceOf(href).startsWith(`${ENTRIES}/`) && existsSync(join(root, sourceOf(href)));

/** A cited file's path from the checkout's root. */
function citation(root: string, from: string, href: string): string {
  const path = [join(root, ENTRIES), dirname(from)].map((base) => join(base, href)).find(existsSync);
  return path ? relative(dirname(root), path).split(sep).join('/') : href;
}
