/** OpenAI's Responses API, and the endpoints beside it: compaction, memories, search and images. */

import { field, member } from '@carryon/adapter-kit';
import type { WireCall, WireFormat, WireText } from '@carryon/core';
import { parseJson } from '../rollout/records.ts';

/** Fields by which the provider finds or checks something. */
const EXACT = /^(?:type|role|status|phase|name|namespace|model|id|\w+[_-]id|prompt_cache_key|encrypted_\w+)$/;
/** Fields whose text is JSON, which must stay so. */
const HOLDS_JSON = /^(?:arguments|x-codex-turn-metadata)$/;
const MEDIA = /^data:(?:image\/|audio\/|video\/|application\/(?:pdf|octet-stream))[^,\s]*;base64,\S*$/;
/** The provider encrypts what one agent says to another, also within a call's arguments. */
const ENCRYPTED = /^gAAAAA[\w-]{90,}=*$/;

interface Within {
  answers?: WireCall;
  /** In data of the user's, a field's name says nothing of what the provider does with it. */
  isData?: boolean;
  changed?(): void;
}

function isOpaque(holder: object, key: string, text: string): boolean {
  if (key === 'result') return member(holder, 'type') === 'image_generation_call';
  if (key === 'data') return member(holder, 'format') !== undefined && !/[^\w+/=]/.test(text);
  return /(?:url|_data)$/.test(key) ? MEDIA.test(text) : EXACT.test(key);
}

function textsIn(body: object, calls: Map<string, WireCall>): WireText[] {
  const input = member(body, 'input') ?? [];
  if (typeof input !== 'string' && !Array.isArray(input)) throw new TypeError('`input` is neither a text nor a list.');
  const texts: WireText[] = [];

  function visit(holder: object, key: string, within: Within): void {
    const value = member(holder, key);
    if (typeof value === 'object' && value !== null) {
      visitAll(value, key === 'arguments' ? { ...within, isData: true } : within);
      return;
    }
    if (typeof value !== 'string' || (within.isData ? ENCRYPTED.test(value) : isOpaque(holder, key, value))) return;
    const replace = (text: string) => {
      Reflect.set(holder, key, text);
      within.changed?.();
    };
    const inner = !within.isData && HOLDS_JSON.test(key) && parseJson(value);
    if (inner && typeof inner === 'object')
      visitAll(inner, { isData: true, changed: () => replace(JSON.stringify(inner)) });
    else texts.push({ text: value, answers: within.answers, replace });
  }

  function visitAll(holder: object, within: Within): void {
    const [type, id] = [field(holder, 'type') ?? '', field(holder, 'call_id')];
    // A provider may refuse reasoning whose summary no longer matches what it encrypted.
    if (type === 'reasoning' && !within.isData && member(holder, 'encrypted_content')) return;
    if (id && type.endsWith('_call')) calls.set(id, callOf(holder, id, type));
    const answers = id && type.endsWith('_output') ? calls.get(id) : undefined;
    for (const key of Object.keys(holder)) visit(holder, key, answers && key === 'output' ? { answers } : within);
  }

  visitAll(body, {});
  return texts;
}

function callOf(item: object, id: string, type: string): WireCall {
  const input = member(item, 'input') ?? member(item, 'action') ?? parseJson(field(item, 'arguments') ?? '');
  return { id, tool: field(item, 'name') ?? type.replace(/_call$/, ''), input };
}

export const responses: WireFormat = {
  history: 'input',
  textsIn,
  error: (message) => ({ error: { type: 'invalid_request_error', message } }),
};
