import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { ImportedEntry, ImportItem } from '@carryon/memory/knowledge';
import { attempt, filesIn, readText, skipped } from './files.ts';
import type { Importer } from './importer.ts';
import { entryOf, readPage } from './pages.ts';

const LOG = '.autonote.log';
const ENTRY = /^(notes|docs)\/([^/]+)\/(adr\/)?.+\.md$/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;

export const lorekeeper: Importer = {
  name: 'lorekeeper',
  signs: ['notes', 'docs'],

  roots({ home, env }) {
    if (env.LOREKEEPER_HOME) return [env.LOREKEEPER_HOME];
    const pointer = join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), '.lorekeeper-home');
    const pointed = existsSync(pointer) && readText(pointer).trim();
    return [pointed || join(env.LOCALAPPDATA || env.XDG_DATA_HOME || join(home, '.local', 'share'), 'lorekeeper')];
  },

  *read(root) {
    const files = [...filesIn(root, 'notes'), ...filesIn(root, 'docs')];
    let log: string[] = [];
    yield* attempt(LOG, () => {
      if (existsSync(join(root, LOG))) log = readText(join(root, LOG)).replaceAll('\\', '/').split('\n');
      return [];
    });
    for (const source of files) yield* attempt(source, () => readEntry(root, source, files, log));
  },
};

function readEntry(root: string, source: string, files: string[], log: string[]): ImportItem {
  const [, shelf, name, adr] = ENTRY.exec(source) ?? [];
  if (!name) return skipped(source, "It is not Markdown in a project's folder.");
  const page = readPage(join(root, source));
  const entry = entryOf(page, join(root, source));
  const written = log.findLast((line) => line.includes(source));
  const links: ImportedEntry['links'] = [...page.body.matchAll(/(?<=\]\()[^)\s]+\.md|qmd:\/\/[^)\s>`]+\.md/g)].flatMap(
    ([href]) => {
      const target = linked(href, source, name, files);
      return target ? { source: target, href } : [];
    },
  );
  return {
    type: 'entry',
    source,
    origin: shelf === 'notes' && name === 'shared' ? { global: true } : { name },
    entry: {
      ...entry,
      kind: adr ? 'adr' : shelf === 'docs' ? 'doc' : 'note',
      title: entry.title.replace(/^ADR-\d+\W*(?=\S)/, ''),
      model: written && 'unknown',
      session: UUID.exec(written ?? '')?.[0],
    },
    links,
  };
}

/** The file that a link leads to. A `qmd://` link starts with a collection's name, which the files do not tell. */
function linked(href: string, from: string, project: string, files: string[]): string | undefined {
  if (/^https?:/.test(href)) return undefined;
  const beside = posix.join(posix.dirname(from), href);
  if (files.includes(beside)) return beside;
  const named = files.filter((file) => file.endsWith(`/${href.replace(/^qmd:\/\/[^/]+\//, '')}`));
  return named.length === 1 ? named[0] : named.find((file) => file.split('/')[1] === project);
}
