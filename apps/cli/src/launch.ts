/**
 * Loads the bundle's chunks through V8's code cache, which takes a third off a short run. Node does that by itself only
 * from version 22. The cache lies in the installation, so that nobody can change it who could not change the code.
 */
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** The only chunk whose name has no hash of its content, and so the only one whose cache could be stale. */
const MAIN = './main.cjs';
/** These end within moments. Each has a cache of its own, with only the functions that it has used, which loads sooner. */
const brief = ['search', 'statusline'].find((name) => name === process.argv[2]);
const CACHE = join(__dirname, '../node_modules/.cache/carryon', `${process.version}-${process.arch}`, brief ?? '');
const modules = new Map<string, { exports: object }>();
const unsaved = new Map<string, Script>();

/** A cache that cannot be read or written costs only time. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function setFlag(flag: string): void {
  const { setFlagsFromString }: typeof import('node:v8') = require('node:v8');
  setFlagsFromString(flag);
}

function save(script: Script, path: string): void {
  const draft = `${path}.${crypto.randomUUID()}`;
  writeFileSync(draft, script.createCachedData(), { flush: true });
  renameSync(draft, path);
}

/** For most commands it compiles every function at once, so that the cache serves whichever comes next. */
function compileAndSave(source: string, filename: string, path: string): Script {
  mkdirSync(CACHE, { recursive: true });
  accessSync(CACHE, constants.W_OK);
  if (!brief) setFlag('--no-lazy');
  const script = new Script(source, { filename });
  if (!brief) setFlag('--lazy');
  if (brief) unsaved.set(path, script);
  else save(script, path);
  return script;
}

function compile(name: string, filename: string): Script {
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  const path = join(CACHE, `${name}.bin`);
  if (name === MAIN) return new Script(source, { filename });
  const cachedData = attempt(() => readFileSync(path));
  const saved = cachedData ? undefined : attempt(() => compileAndSave(source, filename, path));
  const script = saved ?? new Script(source, { filename, cachedData });
  // V8 rejects a cache that is cut short, or was made under other flags.
  if (script.cachedDataRejected) attempt(() => rmSync(path));
  return script;
}

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const module = modules.get(name) ?? { exports: {} };
  if (!modules.has(name)) {
    modules.set(name, module);
    const filename = join(__dirname, name);
    compile(name, filename).runInThisContext()(module.exports, load, module, filename, __dirname);
  }
  return module.exports;
}

/** Cached code cannot use `import()`, so the build has it call this. */
load.import = (specifier: string) => import(specifier);

process.on('exit', () => {
  for (const [path, script] of unsaved) attempt(() => save(script, path));
});
if (brief === 'search') {
  // These come first, since Node's own cache of them is void once a flag has changed.
  for (const name of ['child_process', 'crypto', 'os', 'timers/promises', 'zlib']) require(`node:${name}`);
  // A search ends before optimised code repays its making, which would be a quarter of its CPU time.
  setFlag('--no-opt');
}

export const main = load(MAIN);
