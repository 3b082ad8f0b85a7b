import type { Call } from './call.ts';

export interface Rule {
  id: string;
  /** Completes "It would …". */
  harm: string;
  safer: string;
  /** `textOf` gives the content of a file that the same command line writes. */
  matches(call: Call, textOf: (path: string) => string | undefined): boolean;
}
