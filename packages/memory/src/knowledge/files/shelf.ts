import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { CarryonError } from '@carryon/core';
import { withAdditionsMasked } from './additions.ts';
import { HIDDEN } from './names.ts';
import { replaceFile } from './replace.ts';

export interface ShelfOptions {
  /** What stands before the colon in the ids of its files. */
  name: string;
  /** A folder that is trusted, such as a worktree's root. Below it no link is followed. */
  base: string;
  /** Where the files are, from `base`, with forward slashes. */
  folder?: string;
  /** Its files are for others too, and so are not made private. */
  shared?: boolean;
  /** Everything that is written passes through it, and readers apply it to all that they show. */
  mask(text: string): string;
  /** A file's name without the secrets in it, which its `text` may help to find. The shelf takes that name too. */
  shown?(file: string, text?: string): string;
}

const MOST_BYTES = 1_000_000;
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A folder of Markdown files, and the one way by which they are read and written. Nothing outside it can be reached. */
export class Shelf {
  readonly name: string;
  readonly root: string;
  readonly shared: boolean;
  readonly mask: ShelfOptions['mask'];
  readonly shown: NonNullable<ShelfOptions['shown']>;

  constructor(private readonly options: ShelfOptions) {
    this.name = options.name;
    this.shared = options.shared ?? false;
    this.mask = options.mask;
    this.shown = options.shown ?? ((file) => file);
    this.root = join(options.base, options.folder ?? '');
  }

  /** As it is on disk. Messages use {@link shownPath}. */
  pathOf(file: string): string {
    return join(this.root, this.#real(file));
  }

  shownPath(file: string, text?: string): string {
    return join(this.root, this.shown(file, text));
  }

  /** Every `.md` file in a folder and below it, by its path from the shelf's root. Hidden ones are passed over. */
  files(folder = ''): string[] {
    const walk = (inner: string): string[] =>
      readdirSync(join(this.root, inner), { withFileTypes: true }).flatMap((child) => {
        const path = inner ? `${inner}/${child.name}` : child.name;
        if (child.name.startsWith('.')) return [];
        return child.isDirectory() ? walk(path) : path.endsWith('.md') ? path : [];
      });
    return this.stat(folder)?.isDirectory() ? walk(this.#real(folder)).sort() : [];
  }

  /** Undefined if nothing is there, or only by way of a link. */
  stat(file: string): Stats | undefined {
    if (this.#obstacle(file)) return undefined;
    return lstatSync(`${this.pathOf(file)}${file || this.options.folder ? '' : '/'}`, { throwIfNoEntry: false });
  }

  /** As it is on disk: mask it before showing it. */
  read(file: string): string {
    const unusable = (what: string) =>
      new CarryonError('page-invalid', `${this.shownPath(file)} ${what}.`, 'Correct it, or move it away.');
    const stat = this.stat(file);
    if (!stat?.isFile()) throw unusable(stat ? 'is a link, or not a regular file' : 'is missing');
    if (stat.size > MOST_BYTES) throw unusable(`is larger than ${MOST_BYTES / 1e6} MB`);
    try {
      return utf8.decode(readFileSync(this.pathOf(file)));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw unusable(error instanceof TypeError ? 'is not in UTF-8' : `cannot be read (${code})`);
    }
  }

  readIfPresent(file: string): string | undefined {
    return this.stat(file) && this.read(file);
  }

  /**
   * Writes a file that must now hold `before`, or with none must not exist. Only what is added is masked:
   * what a person has written there is theirs. Hold the knowledge base's lock.
   */
  write(file: string, text: string, before?: string): void {
    const path = this.pathOf(file);
    this.checkWritable(file);
    if (this.readIfPresent(file) !== before)
      throw new CarryonError(
        'page-changed',
        `${this.shownPath(file)} was changed meanwhile.`,
        'Nothing was written. Try again.',
      );
    const masked = withAdditionsMasked(text, before ?? '', this.mask);
    if (Buffer.byteLength(masked) > MOST_BYTES)
      throw new CarryonError('write-refused', `${this.shownPath(file)} would be larger than 1 MB.`, 'Split it.');
    mkdirSync(dirname(path), { recursive: true, mode: this.shared ? 0o777 : 0o700 });
    replaceFile(path, masked, this.shared ? {} : { mode: 0o600 });
  }

  checkWritable(file: string): void {
    const obstacle = this.#obstacle(file);
    if (obstacle)
      throw new CarryonError('write-refused', `${this.shownPath(file)} ${obstacle}.`, 'Nothing was written.');
  }

  /** Writes what `change` makes of a file, or of its absence, if that differs. */
  update(file: string, change: (present: string | undefined) => string): void {
    const before = this.readIfPresent(file);
    const after = change(before);
    if (after !== before) this.write(file, after, before);
  }

  remove(file: string): void {
    if (this.stat(file)) rmSync(this.pathOf(file));
  }

  /** The file or folder that is shown by this name. */
  #real(file: string): string {
    if (!file.includes(HIDDEN)) return file;
    const names = file.split('/');
    const depth = names.findLastIndex((name) => name.includes(HIDDEN)) + 1;
    const wanted = names.slice(0, depth).join('/');
    const all = new Set(this.files().map((each) => each.split('/').slice(0, depth).join('/')));
    const found = all.has(wanted) ? wanted : [...all].find((each) => this.shown(each) === wanted);
    return [found ?? wanted, ...names.slice(depth)].join('/');
  }

  /** A link may have come with the repository, and could lead to any file of the user's. */
  #obstacle(file: string): string | undefined {
    if (file !== '' && file.split(/[\\/]/).some((name) => /^\.{0,2}$|\0/.test(name))) return 'is not inside its folder';
    const { base, folder = '' } = this.options;
    const names = `${folder}/${this.#real(file)}`.split('/').filter(Boolean);
    const above = names.slice(0, -1).map((_, index) => join(base, ...names.slice(0, index + 1)));
    const barrier = above.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false);
    return barrier && `lies behind ${barrier}, which is a link or a file`;
  }
}

/** What `read` gives for each item. A file that cannot be used is named in `problems`, and stops none of the others. */
export function readEach<Item, Value>(items: Item[], read: (item: Item) => Value) {
  const values: Value[] = [];
  const problems: string[] = [];
  for (const item of items) {
    try {
      values.push(read(item));
    } catch (error) {
      if (!CarryonError.is(error) || error.code !== 'page-invalid') throw error;
      problems.push(error.message);
    }
  }
  return { values, problems };
}
