import { hash } from 'node:crypto';
import { CarryonError, printable, SharedHandoff } from '@carryon/core';
import type { Topic } from '@carryon/core/internal';
import { fenced, type Page, parsePage, splitPage, writePage } from '@carryon/memory/internal/knowledge';
import { Lexer, type Token } from 'marked';

/** A handoff as a file holds it. The text is the truth, so whatever a person writes there is carried. */
export interface HandoffDocument {
  front: SharedHandoff;
  topics: Topic[];
}

/** What Markdown would take for markup. An underscore inside a word is not. */
const MARKUP = /[\\`*<[\]~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#>+=|-]|(?<=^\d+)[.)]|#$/gu;

const escaped = (text: string) => printable(text).replace(/\s+/g, ' ').trim().replace(MARKUP, '\\$&');

/** Code spans, in which a backslash is only a backslash, are passed over. */
const unescaped = (text: string) =>
  text.replace(/`[^`\n]*`|\\([!-/:-@[-`{-~])/g, (match, character?: string) => character ?? match).trim();

/** Text whose lines or spacing matter is fenced, so that it stays word for word. */
function block(passage: string): string {
  const text = printable(passage);
  return /[\n\t]| {2}/.test(text) ? fenced(text) : escaped(text);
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
  return writePage({ fields: SharedHandoff.parse({ ...front, checksum: checksumOf(readTopics(body)) }), body });
}

/** Whether someone has changed what the text says since it was written. */
export function isEdited({ front, topics }: HandoffDocument): boolean {
  return front.checksum !== checksumOf(topics);
}

/** Reads a handoff's file. An error names `path`, and the line or the field at fault. */
export function readDocument(text: string, path: string): HandoffDocument {
  const clean = printable(text);
  if (splitPage(clean).matter === undefined)
    throw invalid(`${path} does not start with front matter between two lines of "---".`);
  const { fields, body } = pageOf(clean, path);
  // A field that is left empty counts as absent, at any depth.
  const given = JSON.parse(JSON.stringify(fields), (key, value) =>
    key === 'version' ? Number(value) : value || undefined,
  );
  const { data: front, error } = SharedHandoff.safeParse(given);
  if (front) return { front, topics: readTopics(body) };
  const faults = error.issues.slice(0, 3).map((issue) => `${issue.path.join('.') || 'the top'}: ${issue.message}`);
  throw invalid(`${path} has a bad field at ${faults.join('; at ')}.`);
}

const invalid = (message: string) =>
  new CarryonError('shared-invalid', message, 'Correct it, or have its author share it again.');

function pageOf(text: string, path: string): Page {
  try {
    return parsePage(text, path);
  } catch (error) {
    throw CarryonError.is(error) ? invalid(error.message) : error;
  }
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
