import type { Options } from 'tsup';

/** The build that every library shares: ESM, with dependencies left external. Declarations are slow, so they are a task of their own. */
export function library(entry: Record<string, string>): Options {
  return { entry, format: 'esm', target: 'node20', clean: true, removeNodeProtocol: false };
}

/**
 * Code that a harness loads. Each entry is one file, since an installed plugin has no dependencies beside it, but for
 * those in `scope`, which the harness provides. `finish` writes the plugin's other files.
 */
export function bundledPlugin(entry: Record<string, string>, scope: string, finish: () => void): Options {
  return {
    entry,
    outDir: 'dist/plugin',
    format: 'esm',
    platform: 'neutral',
    target: 'es2023',
    noExternal: [new RegExp(`^(?!${scope})`)],
    external: [new RegExp(`^${scope}`)],
    splitting: false,
    clean: true,
    esbuildOptions(options) {
      options.conditions = ['@carryon/source'];
      options.mainFields = ['module', 'main'];
    },
    onSuccess: async () => finish(),
  };
}
