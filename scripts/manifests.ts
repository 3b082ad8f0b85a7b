/** Copies what two manifests must repeat of the CLI's own. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import cli from '../apps/cli/package.json' with { type: 'json' };
import { emit, ROOT } from './generated.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

// An install from a git URL gets the root package, with the built CLI in it.
const { version, dependencies } = cli;
emit('package.json', `${JSON.stringify({ ...JSON.parse(read('package.json')), version, dependencies }, null, 2)}\n`);

const PLUGIN = 'packages/adapter-claude/plugin/.claude-plugin/plugin.json';
emit(PLUGIN, read(PLUGIN).replace(/"version": ".*"/, `"version": "${version}"`));
