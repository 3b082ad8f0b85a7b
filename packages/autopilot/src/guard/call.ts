/** One program that a command line would run. */
export interface Call {
  /** Without its folder or extension, in lower case. */
  program: string;
  args: string[];
  /** Its standard input, as far as the command line spells that out. */
  input?: string;
  /** The programs that come before it in a pipeline, or that supply its arguments. */
  fedBy: string[];
  /** The files that its output is redirected to. */
  writes: string[];
}

export function programName(path: string): string {
  return path
    .replace(/^.*[\\/]/s, '')
    .replace(/\.(?:exe|cmd)$/i, '')
    .toLowerCase();
}
