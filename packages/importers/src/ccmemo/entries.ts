import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { type ImportedEntry, type ImportItem, type Origin, readDay, textOf } from '@carryon/memory/internal/knowledge';
import { attempt, filesIn, readText, skipped } from '../files.ts';
import { entryOf, readPage, section } from '../pages.ts';
import { ENTRIES, linkAt, linksIn, pathFrom } from './links.ts';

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

  const successor = textOf(fields.superseded_by);
  const links = linksIn(root, path, page.body).filter(({ href }) => href !== successor);
  if (successor) links.push({ source: posix.join(ENTRIES, successor), href: successor, isSuccessor: true });
  const ref = [...page.body.matchAll(LINK)].flatMap(([, kind, href, url]) => {
    const target = href ?? url ?? '';
    const link = linkAt(root, path, target);
    if (link) return 'file' in link ? pathFrom(dirname(root), link.file) : [];
    return kind === 'ref' || /^\w+:\/\//.test(target) ? target : [];
  });
  const kind = ['overview', 'synthesis'].includes(String(fields.type)) ? 'doc' : 'note';
  return { type: 'entry', source, origin, entry: { ...entry, kind, ref }, links };
}
