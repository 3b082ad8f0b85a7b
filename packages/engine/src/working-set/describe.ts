import { hash } from 'node:crypto';
import type { SeenFile } from '@carryon/core';
import type { Shield } from '@carryon/shield';
import { contentOf, fileAt, isBinary, stampOf, withLf } from '../system/worktree.ts';
import { languageOf } from './languages.ts';
import { summarise } from './summary.ts';
import { symbolsOf } from './symbols.ts';

type FileMask = Pick<Shield, 'maskFile'>;

/** A larger file is known by its size and times alone. */
const MOST_READ = 500_000;

function read(root: string, path: string): Buffer | undefined {
  try {
    return (fileAt(root, path)?.size ?? 0) <= MOST_READ ? contentOf(root, path) : undefined;
  } catch {
    return undefined;
  }
}

/** The same in a checkout with other line endings. */
const digestOf = (content: Buffer) => hash('sha256', withLf(content)).slice(0, 16);

/** A file's text without its secrets. Dropping NULs lets the shield read UTF-16, and the strings in a binary file. */
export function maskedText(shield: FileMask, path: string, content: Buffer): { text: string; hasSecret: boolean } {
  const masked = shield.maskFile(path, new TextDecoder().decode(content).replaceAll('\0', ''));
  return masked.withheld ? { text: '', hasSecret: true } : { text: masked.text, hasSecret: masked.secrets.length > 0 };
}

/** A file as it is now, without its symbols. If `known` is still true of it, that is returned. */
export function describeFile(shield: FileMask, root: string, path: string, known?: SeenFile): SeenFile {
  const stamp = stampOf(root, path);
  if (!stamp) return { path };
  if (known?.stamp === stamp) return known;
  const language = languageOf(path)?.name;
  const content = read(root, path);
  if (!content) return { path, stamp, language, summary: `${fileAt(root, path)?.size} bytes, not read`, symbols: [] };
  const digest = digestOf(content);
  if (known?.digest === digest) return { ...known, stamp };

  // Masked whole, since a summary's cut could leave part of a secret that no rule would know.
  const { text, hasSecret } = maskedText(shield, path, content);
  const file = { path, stamp, language, ...(!hasSecret && { digest }) };
  if (fileAt(root, path)?.isSymbolicLink()) return { ...file, summary: `a link to ${text}`, symbols: [] };
  if (isBinary(content)) return { ...file, summary: `binary, ${content.length} bytes`, symbols: [] };
  return { ...file, summary: text || !hasSecret ? summarise(text) : 'a secret file' };
}

/** Whether the file at `root` still has the content that was seen. */
export function isUnchanged(root: string, { path, stamp, digest }: SeenFile): boolean {
  if (stampOf(root, path) === stamp && stamp !== undefined) return true;
  const content = digest && read(root, path);
  return content ? digestOf(content) === digest : false;
}

/** `files`, with symbols for those of `wanted` that lack them and are still as they were seen. */
export async function withSymbols(shield: FileMask, root: string, files: SeenFile[], wanted: SeenFile[]) {
  const outlined: SeenFile[] = [];
  for (const file of files) {
    const grammar = wanted.includes(file) && !file.symbols ? languageOf(file.path)?.grammar : undefined;
    const content = grammar && isUnchanged(root, file) ? read(root, file.path) : undefined;
    // Symbols are a courtesy: a grammar that cannot be loaded must not cost the handoff.
    const symbols =
      grammar &&
      content &&
      (await symbolsOf(maskedText(shield, file.path, content).text, grammar).catch(() => undefined));
    outlined.push(symbols ? { ...file, symbols } : file);
  }
  return outlined;
}
