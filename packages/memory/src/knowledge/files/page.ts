import { CarryonError, describeError, oneLine } from '@carryon/core';
import { Document, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { proseLines, withEndingsOf } from './markdown.ts';

/** A Markdown file, taken apart. Every scalar in `fields` is text: a title may be all digits. */
export interface Page {
  fields: Record<string, unknown>;
  body: string;
}

const FRONT_MATTER = /^(\s*---[ \t]*\n)((?:[^\n]*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
/** A file with no `carryon-format` field is of this one, as all that people write by hand are. */
const FORMAT = 1;
// Left to fold a quoted text itself, the library turns a line of one space into a backslash.
const STYLE = { lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true };

const fault = (path: string, line: number, what: string) =>
  new CarryonError('page-invalid', `${path}, line ${line}: ${what}.`, 'Correct the file.');

/** Without what the library quotes from the file: after a colon, as a tag, or as an escape. It may be part of a secret. */
const notYaml = (message: string) =>
  `the front matter is not valid YAML (${oneLine(message.replace(/(?: at line \d|(?<=\S): ).*| [!\\]\S+/gs, ''), 120)})`;

const normalised = (text: string) => text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');

/** The text of the front matter, how many lines precede it, and what follows it. */
export function splitPage(text: string): { matter?: string; offset: number; body: string } {
  const clean = normalised(text);
  const [whole = '', opening = '', matter] = FRONT_MATTER.exec(clean) ?? [];
  return { matter, offset: opening.split('\n').length - 1, body: clean.slice(whole.length).replace(/^\n+/, '') };
}

export function refuseConflict(text: string, path: string): void {
  if (!text.includes('<<<<<<<')) return;
  const marker = proseLines(normalised(text)).find(({ line }) => /^<{7}(?: |$)/.test(line));
  if (marker) throw fault(path, marker.index + 1, 'a merge conflict starts here');
}

function open(text: string, path: string): { matter: Document; body: string } {
  refuseConflict(text, path);
  const { matter: source, offset, body } = splitPage(text);
  if (source === undefined && /^\s*---[ \t]*\n[\w-]+:/.test(body))
    throw fault(path, 1, 'the front matter has no closing "---"');
  const matter = parseDocument(source ?? '', { schema: 'failsafe', logLevel: 'error' });
  const [error] = matter.errors;
  if (error) {
    throw fault(path, offset + (error.linePos?.[0].line ?? 1), notYaml(error.message));
  }
  if (matter.contents && !isMap(matter.contents))
    throw fault(path, offset + 1, 'the front matter is not a list of "name: value" lines');
  if (Number(matter.get('carryon-format') ?? FORMAT) > FORMAT)
    throw new CarryonError('page-invalid', `${path} was written by a newer carryon.`, 'Upgrade carryon.');
  // To YAML, `tags: #a #b` is no value and a comment. A comment that is meant as one starts with a space.
  const tags = matter.get('tags', true);
  if (isScalar(tags) && !tags.value && /^[^\s#]/.test(tags.comment ?? ''))
    Object.assign(tags, { value: `#${tags.comment}`, comment: undefined });
  return { matter, body };
}

/** An error names `path` and the line at fault. */
export function parsePage(text: string, path: string): Page {
  const { matter, body } = open(text, path);
  try {
    // Through JSON, which refuses a value that holds itself.
    return { fields: JSON.parse(JSON.stringify(matter.toJS() ?? {})), body };
  } catch (error) {
    throw fault(path, 1, notYaml(describeError(error)));
  }
}

function join(matter: Document, body: string): string {
  // In a block, the library loses the spaces of a line that holds nothing else.
  visit(matter, {
    Scalar(_, node) {
      if (/^[ \t]+$/m.test(String(node.value))) node.type = 'QUOTE_DOUBLE';
    },
  });
  return `---\n${matter.toString(STYLE)}---\n${body.trim() && `\n${body.replace(/\n*$/, '\n')}`}`;
}

const isAbsent = (value: unknown) => value === undefined || (Array.isArray(value) && value.length === 0);

/** Leaves out fields with no value. The tags stand on one line, for grep, and so does each record in a list. */
export function writePage({ fields, body }: Page): string {
  const matter = new Document(Object.fromEntries(Object.entries(fields).filter(([, value]) => !isAbsent(value))));
  const tags = matter.get('tags');
  if (isSeq(tags)) tags.flow = true;
  visit(matter, {
    Map(key, map) {
      if (typeof key === 'number') map.flow = true;
    },
  });
  return join(matter, normalised(body));
}

/** Sets these fields, or removes those that are undefined. Other fields, comments and line endings stay. */
export function editPage(text: string, path: string, changes: Partial<Page>): string {
  const { matter, body } = open(text, path);
  for (const [name, value] of Object.entries(changes.fields ?? {})) setField(matter, name, value);
  return inFormOf(text, join(matter, normalised(changes.body ?? body)));
}

function setField(matter: Document, name: string, value: unknown): void {
  const present = matter.get(name, true);
  if (isAbsent(value)) {
    if (present) matter.delete(name);
  } else if (!Array.isArray(value)) {
    if (isScalar(present)) present.value = String(value);
    else matter.set(name, matter.createNode(String(value)));
  } else if (isSeq(present)) {
    const old = new Map(present.items.map((item) => [isScalar(item) ? item.value : item, item]));
    present.items = value.map((item) => old.get(item) ?? matter.createNode(item));
  } else {
    const list = matter.createNode(value, { flow: name === 'tags' });
    matter.set(name, Object.assign(list, { comment: isScalar(present) ? present.comment : undefined }));
  }
}

const inFormOf = (model: string, text: string) =>
  (model.startsWith('\ufeff') ? '\ufeff' : '') + withEndingsOf(model, text);

/**
 * Masks each value of the front matter by itself, but for those that the text `before` had. Masked as text, one that
 * began with a placeholder would not be YAML.
 */
export function withMaskedFields(text: string, path: string, mask: (text: string) => string, before = ''): string {
  const { matter, body } = open(text, path);
  const own = splitPage(before).matter ?? '';
  let isChanged = false;
  visit(matter, {
    Scalar(key, node, parents) {
      if (key === 'key' || typeof node.value !== 'string' || own.includes(node.value)) return;
      const pair = parents.at(-1);
      // A name such as `password` may be all that gives its value away.
      const label = pair && 'key' in pair && isScalar(pair.key) ? `${pair.key.value}: ` : '';
      const masked = mask(label + node.value);
      if (masked === label + node.value) return;
      node.value = masked.startsWith(label) ? masked.slice(label.length) : mask(node.value);
      isChanged = true;
    },
  });
  return isChanged ? inFormOf(text, join(matter, body)) : text;
}
