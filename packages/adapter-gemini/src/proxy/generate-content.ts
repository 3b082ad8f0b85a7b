/** The Gemini API. Vertex AI takes the same requests, and Code Assist takes them inside a field of its own. */

import { field, member } from '@carryon/adapter-kit';
import type { WireCall, WireFormat, WireText } from '@carryon/core';
import { withoutHookContext } from '../prompts.ts';
import { framed, MASKED, shellEscapeIn } from '../results.ts';
import { SHELL } from '../tools.ts';

/** Fields by which the provider finds or checks something. */
const EXACT = /^(?:role|name|model|mimeType|fileUri|thoughtSignature|cachedContent|id|\w+(?:_id|Id)|\w*[pP]roject)$/;
const TEXT_TYPE = /^text\/|^application\/(?:json|xml)/;

function textsIn(body: object, calls: Map<string, WireCall>): WireText[] {
  const contents = member(body, 'contents') ?? member(member(body, 'request'), 'contents') ?? [];
  if (!Array.isArray(contents)) throw new TypeError('`contents` is not a list.');
  const texts: WireText[] = [];

  /** In `args` and `response`, which are the user's data, a field's name says nothing of what the provider does with it. */
  function visit(holder: object, isData: boolean, answers?: WireCall): void {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === 'string') {
        if (isData || !EXACT.test(key))
          texts.push(...piecesOf(value, answers, (text) => Reflect.set(holder, key, text)));
      } else if (typeof value === 'object' && value !== null) {
        if (isData) visit(value, true, answers);
        else visitField(key, value, answers);
      }
    }
  }

  function visitField(key: string, value: object, answers?: WireCall): void {
    const tool = field(value, 'name') ?? '';
    const id = field(value, 'id') ?? tool;
    if (key === 'functionCall') calls.set(id, { id, tool, input: structuredClone(member(value, 'args')) });
    if (key === 'inlineData') texts.push(...attachedText(value));
    else visit(value, key === 'args' || key === 'response', key === 'functionResponse' ? calls.get(id) : answers);
  }

  visit(body, false);
  return texts;
}

/** Sets a tool's own output apart from the words around it, so that a secret file's lines are seen as they are on disk. */
function piecesOf(whole: string, call: WireCall | undefined, replace: (text: string) => void): WireText[] {
  const escaped = call ? undefined : shellEscapeIn(whole);
  if (!call && !escaped) return [{ text: whole, replace }];
  const answers = call ?? { id: escaped?.command ?? '', tool: SHELL, input: { command: escaped?.command } };
  const note = whole.startsWith(MASKED) ? MASKED : '';
  const own = withoutHookContext(whole);
  const { before, output, after } = escaped ?? framed(answers.tool, own.slice(note.length));
  const pieces = [note + before, output, after + (escaped ? '' : whole.slice(own.length))];
  return pieces.map((text, index) => ({
    text,
    answers: index === 1 ? answers : undefined,
    replace(masked) {
      pieces[index] = masked;
      replace(pieces.join(''));
    },
  }));
}

/** An MCP tool can attach a text as it would an image. */
function attachedText(blob: object): WireText[] {
  if (!TEXT_TYPE.test(field(blob, 'mimeType') ?? '')) return [];
  const text = Buffer.from(field(blob, 'data') ?? '', 'base64').toString();
  return [{ text, replace: (masked) => Reflect.set(blob, 'data', Buffer.from(masked).toString('base64')) }];
}

export const generateContent: WireFormat = {
  history: 'contents',
  textsIn,
  error: (message) => ({ error: { code: 400, status: 'INVALID_ARGUMENT', message } }),
};
