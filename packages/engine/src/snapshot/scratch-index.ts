import { hash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { nulJoined, nulSplit, runGit } from '../system/git.ts';
import { removeIfKilled } from '../system/janitor.ts';
import { contentOf, fileAt, withCrlf, withLf } from '../system/worktree.ts';
import type { Repository } from './repository.ts';

export const MODES = { file: '100644', executable: '100755', link: '120000' };

/** A file as git records it. */
export interface Entry {
  mode: string;
  id: string;
}

/** A path whose entry differs between two trees. It is absent from the side that has none. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** Settings under which git would write into the repository, run the user's programs, or bend a patch. */
const OVERRIDES = [
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'core.protectHFS=true',
  'apply.ignoreWhitespace=no',
  'apply.whitespace=nowarn',
];

/** An index and an object folder of our own. It can read the repository's objects, and adds nothing to them. */
export class ScratchIndex {
  private constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    private readonly base: string,
  ) {}

  /** Lends `use` an index that holds the commit `base`, or nothing if there is none. */
  static async with<T>(repository: Repository, base: string | undefined, use: (index: ScratchIndex) => Promise<T>) {
    const folder = mkdtempSync(join(tmpdir(), 'carryon-index-'));
    const release = removeIfKilled(folder);
    try {
      mkdirSync(join(folder, 'objects/info'), { recursive: true });
      writeFileSync(join(folder, 'objects/info/alternates'), `${join(repository.commonDir, 'objects')}\n`);
      const index = new ScratchIndex(repository, folder, base ?? hash(repository.algorithm, 'tree 0\0'));
      await index.git(['read-tree', index.base]);
      return await use(index);
    } finally {
      rmSync(folder, { recursive: true, force: true });
      release();
    }
  }

  git(args: string[], input?: string | Uint8Array): Promise<Buffer> {
    const settings = [...OVERRIDES, `core.hooksPath=${join(this.folder, 'no-hooks')}`].flatMap((each) => ['-c', each]);
    const env = {
      GIT_INDEX_FILE: join(this.folder, 'index'),
      GIT_OBJECT_DIRECTORY: join(this.folder, 'objects'),
      GIT_NO_LAZY_FETCH: '1',
    };
    return runGit(this.repository.root, [...settings, ...args], { input, env });
  }

  /** Records `paths` as they are in the worktree, without their content, and returns what then differs from the base. */
  async compare(paths: string[]): Promise<Change[]> {
    const present = new Set(paths.filter((path) => fileAt(this.repository.root, path)));
    await this.set(paths.filter((path) => !present.has(path)).map((path) => ({ path })));
    await this.git(['update-index', '--add', '--replace', '--info-only', '-z', '--stdin'], nulJoined([...present]));
    return this.changes();
  }

  /**
   * Stores the content of changed files, and returns those whose CRLF git has turned into LF. Any other conversion
   * could not be undone, so such a file is stored byte for byte.
   */
  async load(changes: Change[]): Promise<Set<string>> {
    const converted = new Set<string>();
    const corrected: Change[] = [];
    for (const { path, after } of changes) {
      if (!after) continue;
      const content = contentOf(this.repository.root, path);
      const id = this.#store(content);
      if (id === after.id) continue;
      if (withCrlf(withLf(content)).equals(content) && this.#store(withLf(content)) === after.id) converted.add(path);
      else corrected.push({ path, after: { ...after, id } });
    }
    await this.set(corrected);
    return converted;
  }

  /** Puts back what the base has. */
  revert(changes: Change[]): Promise<void> {
    return this.set(changes.map(({ path, before }) => ({ path, after: before })));
  }

  async set(changes: Change[]): Promise<void> {
    if (changes.length === 0) return;
    const none = { mode: '0', id: '0'.repeat(hash(this.repository.algorithm, '').length) };
    const records = changes.map(({ path, after: { mode, id } = none }) => `${mode} ${id}\t${path}`);
    await this.git(['update-index', '-z', '--index-info'], nulJoined(records));
  }

  /** What differs from the base. */
  async changes(): Promise<Change[]> {
    const records = nulSplit(await this.#diff('--raw', '-z', '--no-abbrev'));
    const entry = (mode = '', id = '') => (Number(mode) === 0 ? undefined : { mode, id });
    return records.flatMap((path, index) => {
      if (index % 2 === 0) return [];
      const [oldMode, newMode, oldId, newId] = records[index - 1]?.slice(1).split(' ') ?? [];
      return { path, before: entry(oldMode, oldId), after: entry(newMode, newId) };
    });
  }

  /** The same, as a patch. */
  patch(): Promise<Buffer> {
    return this.#diff('--patch', '--binary', '--full-index');
  }

  /** Every entry by its path, and the paths that a merge left in conflict. */
  async entries(): Promise<{ entries: Map<string, Entry>; unmerged: string[] }> {
    const entries = new Map<string, Entry>();
    const unmerged = new Set<string>();
    for (const record of nulSplit(await this.git(['ls-files', '--stage', '-z']))) {
      const [, mode = '', id = '', stage, path = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
      if (stage === '0') entries.set(path, { mode, id });
      else unmerged.add(path);
    }
    return { entries, unmerged: [...unmerged] };
  }

  /** The sizes of objects, by id. */
  async sizes(entries: (Entry | undefined)[]): Promise<Map<string, number>> {
    const output = await this.#catFile('--batch-check', entries);
    const lines = output.toString().matchAll(/^(\w+) \w+ (\d+)$/gm);
    return new Map(Array.from(lines, ([, id = '', size]) => [id, Number(size)]));
  }

  /** The contents of objects, by id. */
  async contents(entries: (Entry | undefined)[]): Promise<Map<string, Buffer>> {
    const output = await this.#catFile('--batch', entries);
    const contents = new Map<string, Buffer>();
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf('\n', at) + 1;
      const [id = '', , size] = output.toString('latin1', at, start - 1).split(' ');
      if (size !== undefined) contents.set(id, output.subarray(start, start + Number(size)));
      at = size === undefined ? start : start + Number(size) + 1;
    }
    return contents;
  }

  async #catFile(option: string, entries: (Entry | undefined)[]): Promise<Buffer> {
    const input = entries.flatMap((entry) => (entry ? `${entry.id}\n` : [])).join('');
    return input ? this.git(['cat-file', option], input) : Buffer.alloc(0);
  }

  #diff(...options: string[]): Promise<Buffer> {
    return this.git(['diff-index', '--cached', '--no-renames', ...options, this.base, '--']);
  }

  /** Writes a loose object. Left to git, storing one that the repository has would touch the file that holds it. */
  #store(content: Buffer): string {
    const object = Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]);
    const id = hash(this.repository.algorithm, object);
    const folder = join(this.folder, 'objects', id.slice(0, 2));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, id.slice(2)), deflateSync(object, { level: 0 }));
    return id;
  }
}
