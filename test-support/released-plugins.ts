/**
 * What each release's installer put in a user's home. An upgrade of carryon leaves those files as they are, so every
 * later engine must work with them. They hold built bundles, which the repository's history does not.
 */
import { execFileSync } from 'node:child_process';
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';

const FOLDER = fileURLToPath(new URL('released-plugins', import.meta.url));
const SUFFIX = '.json.gz';
const INSTALLS = {
  mod: ['claude'],
  hooks: ['claude', '--no-mod'],
  omp: ['omp'],
  codex: ['codex'],
  gemini: ['gemini'],
  opencode: ['opencode'],
};

type Install = keyof typeof INSTALLS;
/** By path from the home. A file's text names {@link pathsOf} by their marks. */
type Files = Record<string, { text: string; mode: number } | { link: string }>;

const pathsOf = (home: string, cli: string) =>
  Object.entries({ '<<cli>>': cli, '<<home>>': home, '<<node>>': process.execPath });

export const pluginVersions = () => readdirSync(FOLDER).map((name) => name.replace(SUFFIX, ''));

const savedFor = (version: string): Partial<Record<Install, Files>> =>
  JSON.parse(String(gunzipSync(readFileSync(join(FOLDER, version + SUFFIX)))));

/** An early release has fewer. */
export const installsOf = (version: string) => Object.keys(savedFor(version));

/** Leaves `home` as that version's installer did, after the program at `cli` has been upgraded in its place. */
export function installReleased(version: string, install: Install, home: string, cli: string): void {
  for (const [name, file] of Object.entries(savedFor(version)[install] ?? {})) {
    const path = join(home, name);
    mkdirSync(dirname(path), { recursive: true });
    if ('link' in file) symlinkSync(file.link, path);
    else {
      const text = pathsOf(home, cli).reduce((text, [mark, real]) => text.replaceAll(mark, real), file.text);
      writeFileSync(path, text, { mode: file.mode });
    }
  }
}

/** Has the program at `cli` make each install in a scratch home, and keeps what it wrote. */
export function savePlugins(version: string, cli: string): void {
  const installs = Object.entries(INSTALLS).map(([name, args]) => {
    const root = mkdtempSync(join(tmpdir(), 'carryon-plugins-'));
    const home = join(root, 'home');
    try {
      mkdirSync(home);
      const env = { PATH: '/usr/bin:/bin', HOME: home, CARRYON_HOME: join(root, 'carryon') };
      execFileSync(process.execPath, [cli, 'install', ...args, '--yes'], { cwd: root, env });
      return [name, filesIn(home, cli)];
    } finally {
      rmSync(root, { recursive: true });
    }
  });
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, version + SUFFIX), gzipSync(JSON.stringify(Object.fromEntries(installs))));
}

function filesIn(home: string, cli: string): Files {
  const files: Files = {};
  const folders = [home];
  for (const folder of folders) {
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      const stat = lstatSync(path);
      if (stat.isDirectory()) folders.push(path);
      else if (stat.isSymbolicLink())
        files[relative(home, path)] = { link: relative(folder, resolve(folder, readlinkSync(path))) };
      else {
        const text = pathsOf(home, cli).reduce(
          (text, [mark, real]) => text.replaceAll(real, mark),
          readFileSync(path, 'utf8'),
        );
        files[relative(home, path)] = { text, mode: stat.mode & 0o777 };
      }
    }
  }
  return files;
}
