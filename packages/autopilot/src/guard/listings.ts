import type { Call, Listing } from './call.ts';
import { Options } from './options.ts';
import { gitOptions } from './wrappers.ts';

export const FINDERS = /^(?:g?find|fd|fdfind)$/;

/** `known`, and what these calls list. */
export function withListings(known: Listing[], calls: Call[]): Listing[] {
  return [...new Set([...known, ...calls.flatMap((call) => listingOf(call) ?? [])])];
}

function listingOf({ program, args }: Call): Listing | undefined {
  if (FINDERS.test(program)) return 'found';
  if (program !== 'git') return undefined;
  const [name = '', ...rest] = gitOptions(args).operands;
  const options = new Options(rest, '--diff-filter');
  // Bringing back deleted files, or settling conflicts, loses nothing.
  const isHarmless =
    options.has('-d', '--deleted', '--unmerged') ||
    options.values('--diff-filter').some((kinds) => /^[DU]+$/.test(kinds));
  const isWhole = options.operands.every((operand) => /^(?:HEAD|\.\/?)$/.test(operand));
  const lists = /^(?:diff|status|ls-files)$/.test(name);
  return lists && isWhole && (!isHarmless || options.has('-m', '-o', '--modified', '--others')) ? 'changes' : undefined;
}
