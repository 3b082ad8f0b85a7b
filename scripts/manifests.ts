/** Writes what manifests must repeat: of the CLI's own, and of their `exports`. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import cli from '../apps/cli/package.json' with { type: 'json' };
import { emit, ROOT } from './generated.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

// An install from a git URL gets the root package, with the built CLI in it.
const { version, dependencies } = cli;
emit('package.json', `${JSON.stringify({ ...JSON.parse(read('package.json')), version, dependencies }, null, 2)}\n`);

const PLUGIN = 'packages/adapter-claude/plugin/.claude-plugin/plugin.json';
emit(PLUGIN, read(PLUGIN).replace(/"version": ".*"/, `"version": "${version}"`));

// With `module: commonjs`, TypeScript 5 reads no `exports`.
for (const folder of readdirSync(join(ROOT, 'packages'))) {
  const path = `packages/${folder}/package.json`;
  const manifest = JSON.parse(read(path));
  const entries = Object.entries<{ types?: string }>(manifest.exports).flatMap(([name, { types }]) =>
    types && name !== '.' ? [[name.slice('./'.length), [types]]] : [],
  );
  const types = manifest.exports['.']?.types;
  const typesVersions = entries.length > 0 ? { '*': Object.fromEntries(entries) } : undefined;
  emit(path, `${JSON.stringify({ ...manifest, types, typesVersions }, null, 2)}\n`);
}
