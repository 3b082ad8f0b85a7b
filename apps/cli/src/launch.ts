/**
 * Loads the bundle's chunks through V8's code cache, which takes a third off a short run. Node does that by itself only
 * from version 22. The cache lies in the installation, so that nobody can change it who could not change the code.
 */
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** The only chunk whose name has no hash of its content, and so the only one whose cache could be stale. */
const MAIN = './main.cjs';
const CACHE = join(__dirname, '../node_modules/.cache/carryon', `${process.version}-${process.arch}`);
const modules = new Map<string, { exports: object }>();

/** A cache that cannot be read or written costs only time. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Compiles every function at once, so that the cache serves whichever command comes next. */
function compileAndSave(source: string, filename: string, path: string): Script {
  mkdirSync(CACHE, { recursive: true });
  accessSync(CACHE, constants.W_OK);
  const { setFlagsFromString }: typeof import('node:v8') = require('node:v8');
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  const draft = `${path}.${crypto.randomUUID()}`;
  writeFileSync(draft, script.createCachedData(), { flush: true });
  renameSync(draft, path);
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

export const main = load(MAIN);
