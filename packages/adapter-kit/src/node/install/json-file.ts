import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CarryonError } from '@carryon/core';
import { whenFree } from '@carryon/core/internal';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';

/** With `value`, a key that is carryon's own. With `item`, one item of a list that the user may have others in. */
export type JsonEntry = { path: string[]; value: unknown } | { path: string[]; item: unknown };
/** Enough to take an entry out again. */
export type JsonPlace = { path: string[] } | { path: string[]; item: unknown };

const FORMAT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

/**
 * The text of a user's JSON settings, which may have comments. Edits give a new one, and keep the rest of the text as
 * it is. Only `save` touches the disk.
 */
export class JsonFile {
  readonly value: unknown;

  /** `text` is null if there is no such file. It throws `install-conflict` unless that is blank or a JSON object. */
  constructor(
    readonly path: string,
    readonly text: string | null = existsSync(path) ? readFileSync(path, 'utf8') : null,
  ) {
    const errors: ParseError[] = [];
    this.value = parse(this.#json, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first) throw this.#unreadable(`${printParseErrorCode(first.error)} at character ${first.offset}`);
    if (!isObject(this.value)) throw this.#unreadable('it is not a JSON object');
  }

  at(path: string[]): unknown {
    return path.reduce((value, key) => (isObject(value) ? value[key] : undefined), this.value);
  }

  with(entries: readonly JsonEntry[]): JsonFile {
    return entries.reduce((file: JsonFile, entry) => file.#with(entry), this);
  }

  /**
   * Undoes {@link with}, given the file as it was `before` that. If nothing else has changed since, that is the result,
   * byte for byte. Otherwise the other changes stay.
   */
  without(entries: readonly JsonPlace[], before: JsonFile): JsonFile {
    const rest = entries.reduce((file: JsonFile, entry) => file.#without(entry, before), this);
    if (this.text === null) return this;
    // A harness that saves its settings may add empty sections.
    const isAsBefore = isDeepStrictEqual(
      [filled(rest.value), this.#comments],
      [filled(before.value), before.#comments],
    );
    return isAsBefore ? before : rest;
  }

  save(): void {
    if (this.text === null) rmSync(this.path, { force: true });
    else saveSettings(this.path, this.text);
  }

  #with(entry: JsonEntry): JsonFile {
    const { path } = entry;
    const present = this.at(path);
    const obstacle = parentsOf(path).find((parent) => this.at(parent) !== undefined && !isObject(this.at(parent)));
    if (obstacle) throw this.#unreadable(`${obstacle.join('.')} is not an object`);
    if ('value' in entry) return isDeepStrictEqual(present, entry.value) ? this : this.#set(path, entry.value);
    if (present !== undefined && !Array.isArray(present)) throw this.#unreadable(`${path.join('.')} is not a list`);
    return this.#indexOf(entry) < 0 ? this.#set([...path, -1], entry.item) : this;
  }

  #without(entry: JsonPlace, before: JsonFile): JsonFile {
    const { path } = entry;
    if (this.at(path) === undefined) return this;
    let file: JsonFile = this;
    if (!('item' in entry)) file = this.#set(path, before.at(path));
    else if (this.#indexOf(entry) >= 0 && before.#indexOf(entry) < 0)
      file = this.#set([...path, this.#indexOf(entry)], undefined);
    for (const made of [path, ...parentsOf(path)])
      if (before.at(made) === undefined && isEmpty(file.at(made))) file = file.#set(made, undefined);
    return file;
  }

  #indexOf({ path, item }: { path: string[]; item: unknown }): number {
    const list = this.at(path);
    return Array.isArray(list) ? list.findIndex((each) => isDeepStrictEqual(each, item)) : -1;
  }

  #set(path: (string | number)[], value: unknown): JsonFile {
    return new JsonFile(this.path, applyEdits(this.#json, modify(this.#json, path, value, FORMAT)));
  }

  get #json(): string {
    return this.text?.trim() ? this.text.replace(/^\uFEFF/, '') : '{}\n';
  }

  get #comments(): string[] {
    const comments: string[] = [];
    visit(this.#json, { onComment: (offset, length) => comments.push(this.#json.slice(offset, offset + length)) });
    return comments;
  }

  #unreadable(cause: string): CarryonError {
    const message = `A file of settings, ${this.path}, cannot be read: ${cause}.`;
    return new CarryonError('install-conflict', message, 'Correct it, then try again. Nothing was changed.');
  }
}

/** Replaces a file of the user's in one step. Its permissions stay, and so does a link to it. */
export function saveSettings(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  whenFree(path, () => writeFileAtomic.sync(path, text));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const isEmpty = (value: unknown) => typeof value === 'object' && value !== null && Object.keys(value).length === 0;

/** The innermost first. */
const parentsOf = (path: string[]) => path.slice(1).map((_, index) => path.slice(0, -1 - index));

/** The top-level settings that are not empty. */
const filled = (settings: unknown) =>
  Object.fromEntries(Object.entries(settings ?? {}).filter(([, value]) => !isEmpty(value)));
