import { exec } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { CarryonError, type Env, oneLine } from '@carryon/core';
import { readSmallFile } from '../system/files.ts';
import type { Home } from '../system/home.ts';
import { runtimeDir, semanticDir } from './folders.ts';

/** 1.23 is the last onnxruntime-node with a binary for Intel Macs. */
export const RUNTIME = { 'onnxruntime-node': '1.23.2', '@huggingface/tokenizers': '0.2.0' };
export const RUNTIME_BYTES = 98e6;

const MANIFEST = JSON.stringify({ private: true, dependencies: RUNTIME });
const BINARIES = 'node_modules/onnxruntime-node/bin/napi-v6';
const INVENTORY = 'inventory';
const DRAFT = 'runtime-draft-';
/** The one install script would fetch CUDA. The other flags undo what a user's .npmrc, or a folder above, might say. */
const INSTALL =
  'npm install --prefix . --ignore-scripts --global=false --dry-run=false --package-lock-only=false --loglevel=error --install-strategy=hoisted --no-audit --no-fund';

const runsHere = (folder: string) => existsSync(join(folder, BINARIES, process.platform, process.arch));

/** Changes with the versions that are wanted, and with any file that is lost or cut short. */
function inventoryOf(folder: string): string {
  const modules = join(folder, 'node_modules');
  const files = readdirSync(modules, { recursive: true, encoding: 'utf8' })
    .sort()
    .flatMap((name) => {
      const stat = lstatSync(join(modules, name));
      return stat.isFile() ? `${name} ${stat.size}` : [];
    });
  return hash('sha256', [MANIFEST, ...files].join('\n'));
}

export function hasRuntime(home: Home): boolean {
  const folder = runtimeDir(home);
  return runsHere(folder) && readSmallFile(join(folder, INVENTORY)) === inventoryOf(folder);
}

/** Installs it with the user's npm, and so from the user's registry. The folder appears whole or not at all. */
export async function installRuntime(home: Home, env: Env): Promise<void> {
  const parent = semanticDir(home);
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  removeIn(parent, (name) => name.startsWith(DRAFT));
  const draft = mkdtempSync(join(parent, DRAFT));
  try {
    writeFileSync(join(draft, 'package.json'), MANIFEST);
    await npmInstall(draft, env);
    if (!runsHere(draft)) {
      const cause = `ONNX Runtime has no build for ${process.platform} on ${process.arch}.`;
      throw new CarryonError('embedder-missing', cause, 'Set memory.embedder to an endpoint, such as Ollama.');
    }
    // The package has every system's binary, and one is a seventh of it.
    removeIn(join(draft, BINARIES), (name) => name !== process.platform);
    removeIn(join(draft, BINARIES, process.platform), (name) => name !== process.arch);
    writeFileSync(join(draft, INVENTORY), inventoryOf(draft));
    rmSync(runtimeDir(home), { recursive: true, force: true });
    renameSync(draft, runtimeDir(home));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function removeIn(folder: string, isUnwanted: (name: string) => boolean): void {
  for (const name of readdirSync(folder).filter(isUnwanted))
    rmSync(join(folder, name), { recursive: true, force: true, maxRetries: 3 });
}

async function npmInstall(cwd: string, env: Env): Promise<void> {
  // npm comes with Node, and is a script on Windows, so it needs a shell.
  const PATH = [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
  await promisify(exec)(INSTALL, { cwd, env: { ...env, PATH } }).catch(({ stderr }: { stderr?: string }) => {
    const said = oneLine(stderr?.replace(/^npm (?:warn|notice).*|^npm (?:error|ERR!)/gm, '') ?? '', 300);
    const remedy = 'Check that npm is on the PATH and reaches its registry, and run this again.';
    throw new CarryonError('download-failed', `npm could not install the runtime (${said}).`, remedy);
  });
}
