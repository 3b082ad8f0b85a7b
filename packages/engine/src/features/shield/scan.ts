import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CarryonError } from '@carryon/core';
import type { Shield } from '@carryon/shield';
import type { ProjectShield } from '../../secrets/project-shield.ts';
import { readSmallFile } from '../../system/files.ts';
import { readGit } from '../../system/git.ts';

/** The most that the shield reads as one text. */
const LARGEST_FILE = 16_000_000;

/** Lines and columns count from 1, columns in UTF-16 code units. */
export interface FileFinding {
  path: string;
  line: number;
  column: number;
  endColumn: number;
  ruleId: string;
  /** Absent where the whole file is the secret, as a key store is. */
  placeholder?: string;
}

/** The files at or under `paths`. In a repository that leaves out what git ignores, as it cannot be committed. */
export async function filesToScan(paths: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths) {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat)
      throw new CarryonError(
        'path-missing',
        `There is no file or folder at ${path}.`,
        'Give files or folders, or - for standard input.',
      );
    if (!stat.isDirectory()) {
      files.push(path);
      continue;
    }
    const listed = await readGit(path, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    const found = listed
      ? listed
          .split('\0')
          .filter(Boolean)
          .map((name) => join(path, name))
      : walk(path);
    for (const file of found) if (statSync(file, { throwIfNoEntry: false })?.isFile()) files.push(file);
  }
  return [...new Set(files)];
}

function walk(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (!entry.isDirectory()) return join(folder, entry.name);
    return entry.name === '.git' || entry.name === 'node_modules' ? [] : walk(join(folder, entry.name));
  });
}

/** A report goes to no model, so `carryon:allow` comments count here without the repository being trusted. */
const inspectorOf = (shield: ProjectShield) => shield.inspector({ inlineAllow: true });

export function scanText(shield: ProjectShield, name: string, text: string): FileFinding[] {
  return findIn(inspectorOf(shield), name, text);
}

/** `unread` are the files that could not be read at all. In those that are `notText`, only stretches of text were scanned. */
export function scanFiles(shield: ProjectShield, paths: string[]) {
  const inspector = inspectorOf(shield);
  const unread: string[] = [];
  const notText: string[] = [];
  const findings = paths.flatMap((path) => {
    if (shield.setup.isIgnored(resolve(path))) return [];
    const text = readSmallFile(path, LARGEST_FILE);
    if (text === undefined || text.includes('\0'))
      (text === undefined ? unread : notText).push(inspector.mask(path).text);
    return text === undefined ? [] : findIn(inspector, path, text);
  });
  return { findings, unread, notText };
}

function findIn(inspector: Shield, file: string, text: string): FileFinding[] {
  const path = inspector.mask(file).text;
  const masked = inspector.maskFile(file, text);
  if (masked.withheld) return [{ path, line: 1, column: 1, endColumn: 1, ruleId: 'secret-file' }];
  let line = 1;
  let lineStart = 0;
  return masked.secrets.map(({ start, end, ruleId, placeholder }) => {
    for (let at = text.indexOf('\n', lineStart); at >= 0 && at < start; at = text.indexOf('\n', lineStart))
      [line, lineStart] = [line + 1, at + 1];
    return { path, line, column: start - lineStart + 1, endColumn: end - lineStart + 1, ruleId, placeholder };
  });
}
