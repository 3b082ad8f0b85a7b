import { type FileSymbol, type SeenFile, workingSet } from '../models/snapshot.ts';
import type { BatonSource } from './parts.ts';

/** How many files of the working set a baton describes. */
export const FILES_DESCRIBED = 10;

export const WORKING_SET = 'Working set';

const symbolText = ({ name, kind }: FileSymbol) => (kind === 'function' ? `${name}()` : name);

function fileLine({ path, language, summary, symbols = [] }: SeenFile, mark: string | undefined, most: number): string {
  const facts = [language, mark].filter(Boolean).join(', ');
  const names = symbols.toSorted((a, b) => Number(b.exported ?? false) - Number(a.exported ?? false)).map(symbolText);
  const defined = names.slice(0, most).join(', ') + (names.length > most ? ', …' : '');
  return [facts ? `${path} (${facts})` : path, summary, defined].filter(Boolean).join(' · ');
}

/** A line for each file of the working set, with at most `symbols` of its symbols, the exported ones first. */
export function workingSetLines({ snapshot, drift }: BatonSource, symbols: number): string[] {
  const markOf = ({ path }: SeenFile) => {
    if (drift?.missing.includes(path)) return 'now missing';
    return drift?.changed.includes(path) ? 'changed since' : undefined;
  };
  return workingSet(snapshot).map((file) => fileLine(file, markOf(file), symbols));
}
