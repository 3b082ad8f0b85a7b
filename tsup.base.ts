import type { Options } from 'tsup';

/** The build that every library shares: ESM, with dependencies left external. Declarations are slow, so they are a task of their own. */
export function library(entry: Record<string, string>): Options {
  return { entry, format: 'esm', target: 'node20', clean: true, removeNodeProtocol: false };
}
