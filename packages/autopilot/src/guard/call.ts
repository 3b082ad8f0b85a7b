/** What a search has `found`, or the `changes` that git has no copy of, by name or as a patch. */
export type Listing = 'found' | 'changes';

/** One program that a command line would run. */
export interface Call {
  /** Without its folder or extension, in lower case. */
  program: string;
  args: string[];
  /** Its standard input, as far as the command line spells that out. */
  input?: string;
  /** What the programs list that come before it in a pipeline, or that supply its arguments. */
  fedBy: Listing[];
  /** The files that its output is redirected to. */
  writes: string[];
}

export function programName(path: string): string {
  return path
    .replace(/^.*[\\/]/s, '')
    .replace(/\.(?:exe|cmd)$/i, '')
    .toLowerCase();
}
