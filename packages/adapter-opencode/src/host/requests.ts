/** What a request holds beside its messages. These fail closed. */

import { masked } from '@carryon/adapter-kit/host';
import type { Fields } from './api.ts';
import type { Conversation } from './conversation.ts';
import type { Instance } from './instance.ts';

const SESSION_HEADER = 'x-opencode-session-id';
/** Where the providers' formats describe the tools. */
const TOOL_FIELDS = ['tools', 'toolConfig'];

export async function maskSystemPrompt(instance: Instance, id: string | undefined, system: string[]): Promise<void> {
  const once = id ? (await instance.conversation(id)).systemPrompt : undefined;
  const safe = await instance.closed((decide) => {
    const mask = (parts: string[]) => masked(decide, parts, 'system prompt');
    return once ? once.map(system, mask) : mask(system);
  });
  Object.assign(system, safe);
}

/**
 * No hook sees a title's request, the earlier summary in a compaction's, or the descriptions of MCP tools. A provider's
 * own `fetch` option would displace the one that a sign-in supplies, so this wraps the global one, in which both end.
 * It touches only requests for the instance's own sessions. Returns a function that stops it.
 */
export function maskRequests(instance: Instance): () => void {
  const inner = globalThis.fetch;
  let isOn = true;
  const outer: typeof fetch = async (resource, init) => {
    const conversation = isOn && (await instance.known(new Headers(init?.headers).get(SESSION_HEADER) ?? ''));
    if (!conversation || typeof init?.body !== 'string') return inner(resource, init);
    const safe = await maskedRequest(conversation, JSON.parse(init.body));
    return inner(resource, safe ? { ...init, body: JSON.stringify(safe) } : init);
  };
  // Bun's has properties of its own.
  globalThis.fetch = Object.assign(outer, inner);
  return () => {
    isOn = false;
  };
}

/** Undefined if nothing changes. One with no tools is a title's or a summary's, and holds nothing that is signed or cached. */
function maskedRequest({ instance, toolDescriptions }: Conversation, request: Fields): Promise<Fields | undefined> {
  return instance.closed(async (decide) => {
    const fields = TOOL_FIELDS.filter((name) => request[name]);
    const tools = fields.map((name) => request[name]);
    if (fields.length === 0) {
      const safe = await masked(decide, request, 'message');
      return safe === request ? undefined : safe;
    }
    const safe = await toolDescriptions.map(tools, (fresh) => masked(decide, fresh, "a tool's description"));
    return safe === tools
      ? undefined
      : { ...request, ...Object.fromEntries(fields.map((name, index) => [name, safe[index]])) };
  });
}
