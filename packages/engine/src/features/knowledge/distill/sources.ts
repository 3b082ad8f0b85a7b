import { readdirSync } from 'node:fs';
import { byteLength, clip } from '@carryon/core';
import { type Entry, isCurrent } from '@carryon/memory/internal/knowledge';
import { classifyPath } from '@carryon/shield';
import type { ProjectShield } from '../../../secrets/project-shield.ts';
import { readGit } from '../../../system/git.ts';
import { contentOf, fileAt, isBinary } from '../../../system/worktree.ts';
import { maskedText } from '../../../working-set/describe.ts';
import { languageOf } from '../../../working-set/languages.ts';

const NOT_SOURCE = /(?:^|\/)(?:\.carryon|node_modules|vendor|dist|build|target)\/|[.-]lock(?:\.\w+)?$|\.min\.\w+$/;
const LARGEST_FILE = 500_000;
/** Each file is cut to this, so that the model sees many. */
const BYTES_EACH = 6000;
const MOST_FILES = 5000;

/** What git tracks, the shallowest first, without secret files. Outside git, what is not hidden. */
export async function sourceFiles(root: string): Promise<string[]> {
  const paths = (await readGit(root, 'ls-files', '-z'))?.split('\0') ?? walk(root);
  const depth = (path: string) => path.split('/').length;
  return paths
    .filter((path) => path && !NOT_SOURCE.test(path) && !classifyPath(path))
    .sort((a, b) => depth(a) - depth(b));
}

function walk(root: string): string[] {
  const folders = [''];
  const files: string[] = [];
  for (const folder of folders) {
    if (files.length + folders.length > MOST_FILES) break;
    for (const child of readdirSync(`${root}/${folder}`, { withFileTypes: true })) {
      const path = folder + child.name + (child.isDirectory() ? '/' : '');
      if (!child.name.startsWith('.') && !NOT_SOURCE.test(path)) (child.isDirectory() ? folders : files).push(path);
    }
  }
  return files;
}

/** The first of `texts` that fit in `bytes` together. */
function fitting(texts: Iterable<string>, bytes: number): string[] {
  const kept: string[] = [];
  let room = bytes;
  for (const text of texts) {
    room -= byteLength(text) + 2;
    if (room < 0) break;
    kept.push(text);
  }
  return kept;
}

export interface Sources {
  shield: ProjectShield;
  paths: string[];
  entries: Entry[];
}

/** What a doc is written from, masked and within `bytes`: a list of files, then entries, then the files that `wanted` match. */
export function gather({ shield, paths, entries }: Sources, wanted: RegExp[], bytes: number) {
  const root = shield.place.worktree;
  const inForce = entries.filter(isCurrent).sort((a, b) => b.updated.localeCompare(a.updated));
  const listing = `<files>\n${fitting(paths, bytes * 0.1).join('\n')}\n</files>`;
  const notes = fitting(
    inForce.map(({ kind, title, body }) => `<${kind}>\n# ${title}\n${clip(body, bytes * 0.05)}\n</${kind}>`),
    bytes * 0.35,
  );

  function* texts() {
    const matches = wanted.map((pattern) => paths.filter((path) => pattern.test(path)));
    // Each pattern has its few best before any has more, so that fifty READMEs cannot crowd out the code.
    const ordered = [...matches.map((each) => each.slice(0, 3)), ...matches, paths.filter(languageOf)].flat();
    for (const path of new Set(ordered)) {
      const stat = fileAt(root, path);
      const content = stat?.isFile() && stat.size <= LARGEST_FILE ? contentOf(root, path) : undefined;
      // Masked whole, since a cut could leave part of a secret that no rule would know.
      const text = content && !isBinary(content) && maskedText(shield, path, content).text;
      if (text) yield `<file path=${JSON.stringify(path)}>\n${clip(text, Math.min(BYTES_EACH, bytes * 0.1))}\n</file>`;
    }
  }
  const files = fitting(texts(), bytes - byteLength([listing, ...notes].join('\n\n')));
  return { text: [listing, ...notes, ...files].join('\n\n'), entries: notes.length, files: files.length };
}
