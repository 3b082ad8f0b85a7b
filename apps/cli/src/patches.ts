import { type Omission, oneLine } from '@carryon/core';
import type { BinaryConsent } from '@carryon/engine';
import { describeOmission } from '@carryon/engine/text';
import { agreed } from './ask.ts';
import { remark } from './output.ts';

/** A line for each path. A name cannot forge a line of its own. */
export function pathList(paths: string[]): string {
  return paths.map((path) => `  ${oneLine(path, 400)}`).join('\n');
}

/** With nobody to ask, binary files are left out. */
export function binaryConsent(given: boolean | undefined): BinaryConsent {
  return async (paths) => {
    if (given || !process.stdin.isTTY) return given ?? false;
    remark(pathList(paths));
    return agreed('These files are binary, so they may hold secrets that cannot be seen. Share them?', false);
  };
}

export function remarkOnOmissions(omitted: Omission[] = []): void {
  if (omitted.length > 0) remark(`Not in the patch:\n${pathList(omitted.map(describeOmission))}`);
}
