import { hash } from 'node:crypto';
import { CarryonError, printable, SharedHandoff } from '@carryon/core';
import type { Topic } from '@carryon/core/internal';
import { Lexer, type Token } from 'marked';
import { Document, parseDocument, visit } from 'yaml';

/** A handoff as a file holds it. The text is the truth, so whatever a person writes there is carried. */
export interface HandoffDocument {
  front: SharedHandoff;
  topics: Topic[];
}

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s;

/** What Markdown would take for markup. An underscore inside a word is not. */
const MARKUP = /[\\`*<[\]~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#>+=|-]|(?<=^\d+)[.)]|#$/gu;

const escaped = (text: string) => printable(text).replace(/\s+/g, ' ').trim().replace(MARKUP, '\\$&');

/** Code spans, in which a backslash is only a backslash, are passed over. */
const unescaped = (text: string) =>
  text.replace(/`[^`\n]*`|\\([!-/:-@[-`{-~])/g, (match, character?: string) => character ?? match).trim();

/** Text whose lines or spacing matter is fenced, so that it stays word for word. */
function block(passage: string): string {
  const text = printable(passage);
  if (!/[\n\t]| {2}/.test(text)) return escaped(text);
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

export function writeTopics(sessionId: string, topics: Topic[]): string {
  const blocks = topics.flatMap(({ title, passages, points }) => [
    `## ${escaped(title)}`,
    ...passages.map(block),
    points.map((point) => `- ${escaped(point)}`).join('\n'),
  ]);
  return `${[`# Handoff ${escaped(sessionId)}`, ...blocks].filter(Boolean).join('\n\n')}\n`;
}

const checksumOf = (topics: Topic[]) => hash('sha256', JSON.stringify(topics)).slice(0, 12);

export function writeDocument({ front, topics }: HandoffDocument): string {
  const body = writeTopics(front.session, topics);
  const matter = new Document(SharedHandoff.parse({ ...front, checksum: checksumOf(readTopics(body)) }));
  // One line for each file.
  visit(matter, { Map: (key, map) => void Object.assign(map, { flow: typeof key === 'number' }) });
  return `---\n${matter.toString({ lineWidth: 0 })}---\n\n${body}`;
}

/** Whether someone has changed what the text says since it was written. */
export function isEdited({ front, topics }: HandoffDocument): boolean {
  return front.checksum !== checksumOf(topics);
}

/** Reads a handoff's file. An error names `path`, and the line or the field at fault. */
export function readDocument(text: string, path: string): HandoffDocument {
  const invalid = (fault: string) =>
    new CarryonError('shared-invalid', `${path} ${fault}.`, 'Correct it, or have its author share it again.');
  const clean = printable(text);
  const [whole, matter = ''] = FRONT_MATTER.exec(clean) ?? [];
  if (whole === undefined) throw invalid('does not start with front matter between two lines of "---"');

  // Every value is read as text: a commit or a branch may be all digits.
  const yaml = parseDocument(`\n${matter}`, { schema: 'failsafe' });
  const [error] = yaml.errors;
  if (error) throw invalid(`has front matter that is not valid YAML: ${error.message.split(':\n')[0]}`);
  let fields: unknown;
  try {
    fields = yaml.toJS({ reviver: (key, value) => (key === 'version' ? Number(value) : value || undefined) });
  } catch (cause) {
    throw invalid(`has front matter that is not valid YAML: ${cause instanceof Error ? cause.message : cause}`);
  }
  const front = SharedHandoff.safeParse(fields ?? {});
  if (front.success) return { front: front.data, topics: readTopics(clean.slice(whole.length)) };
  const faults = front.error.issues
    .slice(0, 3)
    .map((issue) => `${issue.path.join('.') || 'the top'}: ${issue.message}`);
  throw invalid(`has a bad field at ${faults.join('; at ')}`);
}

function readTopics(body: string): Topic[] {
  const topics: Topic[] = [{ title: 'Notes', passages: [], points: [] }];
  // Only blocks are parsed. What is inside them is kept as it was typed.
  const tokens: Token[] = new Lexer({ gfm: false }).blockTokens(body);
  for (const token of tokens) {
    const topic = topics.at(-1);
    if (token.type === 'heading') topics.push({ title: unescaped(token.text), passages: [], points: [] });
    else if (token.type === 'list') for (const { text } of token.items) topic?.points.push(unescaped(text));
    else if (token.type === 'code') topic?.passages.push(token.text);
    else if (token.raw.trim()) topic?.passages.push(unescaped(token.raw));
  }
  return topics.filter(({ passages, points }) => passages.length + points.length > 0);
}
