import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ccmemo } from './ccmemo/index.ts';
import { claudeMem } from './claude-mem.ts';
import { dejaClaude } from './deja-claude.ts';
import type { Importer, Surroundings } from './importer.ts';
import { lorekeeper } from './lorekeeper.ts';
import { redmem } from './redmem.ts';
import { remembrall } from './remembrall.ts';

export type { Importer, Surroundings };

export const IMPORTERS: readonly Importer[] = [remembrall, ccmemo, redmem, dejaClaude, lorekeeper, claudeMem];

/** Whether a folder is one of this tool's stores. */
export function isStore({ signs = [''] }: Importer, root: string): boolean {
  const isFolder = statSync(root, { throwIfNoEntry: false })?.isDirectory() ?? false;
  return isFolder && signs.some((sign) => existsSync(join(root, sign)));
}
