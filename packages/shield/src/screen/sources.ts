import { classifyPath } from '../files/classify.ts';
import type { Suspect } from './mixed-output.ts';
import { namedBy, shownBy } from './shown.ts';
import type { Files, ToolCall } from './types.ts';

/** Where the text of a call's result may come from. */
export interface Sources {
  /** The files that the call is known to print. */
  readonly printed: readonly string[];
  readonly suspects: readonly Suspect[];
  /** The result holds more than the secret files that the call prints. */
  readonly isMixed: boolean;
  readonly isSearch: boolean;
  readonly isReshaped?: boolean;
}

/** The path, or else the one that it links to, if it names a secret file that the user has not exempted. */
export function asSecretFile(path: string, files: Files | undefined): string | undefined {
  const secret = classifyPath(path) ? path : files?.target(path);
  return secret && classifyPath(secret) && !files?.isIgnored(path) ? secret : undefined;
}

/** `.env*` shows at least what `.env` would. */
const withoutGlob = (path: string) => path.replace(/(?<=\w)\*$/, '');

/** Unlike `process.env` or `item.key`, which are only named like secret files. */
export const isPlainlyPath = (word: string) => /^\.[a-z]+$|^\.env|[\\/]/i.test(word);

export function sourcesOf(call: ToolCall, files: Files | undefined): Sources {
  const { action, outcome } = call;
  const shown = shownBy(call);
  // A read that failed shows the reason, and nothing of the file.
  const printed = action?.type === 'read' && (outcome === 'error' || outcome === 'denied') ? [] : shown.files;
  const command = action?.type === 'command' ? action.command : '';

  const suspect = (given: string, isPrinted: boolean): Suspect[] => {
    const path = asSecretFile(withoutGlob(given), files);
    const file = path && classifyPath(path);
    if (!file) return [];
    const text = file.format === 'opaque' ? undefined : files?.read?.(path);
    return [{ path, file, text, isPrinted, isOnlyVersion: !given.includes('*') && command.split(given).length === 2 }];
  };
  const certain = printed.flatMap((path) => suspect(path, true));
  // Some editors of one file answer with the lines around their change.
  const possible = (action?.type === 'edit' && action.paths.length === 1 ? action.paths : namedBy(call))
    .filter((path) => classifyPath(withoutGlob(path)) && !printed.includes(path))
    .flatMap((path) => suspect(path, false))
    .filter(({ path, file, text }) => file.format !== 'opaque' && (text !== undefined || isPlainlyPath(path)));
  const isMixed = shown.isMixed || (certain.length < printed.length && printed.length > 1);
  const { isSearch, isReshaped } = shown;
  return { printed, suspects: [...certain, ...possible], isMixed, isSearch, isReshaped };
}
