import type { HostSession } from '@carryon/core/client';
import { effectOf } from '@carryon/core/client';
import type { Api, Input, Next, Result, ToolResult } from './api.ts';
import { dispatch } from './engine.ts';

/** The engine's names for its tools, by the names that the client gave them. */
const registered = new Map<string, string>();

/** Offers the engine's tools with no process of their own. It fails open: with no engine there are none. */
export async function onProcessStart(
  $: Api,
  input: Input<'session.start'>,
  next: Next<'session.start'>,
): Result<'session.start'> {
  const { tools = [] } = effectOf(await dispatch($, { type: 'list-tools' }), 'tools') ?? {};
  for (const { readOnly = true, deferred = false, ...spec } of tools) {
    const traits = { isDeferred: deferred, isReadOnly: readOnly, isConcurrencySafe: true };
    registered.set((await $.tool.register({ ...spec, ...traits })).tool, spec.name);
  }
  return next(input);
}

export function isOwnTool(tool: string): boolean {
  return registered.has(tool);
}

export async function runOwnTool($: Api, session: HostSession, tool: string, input: unknown): Promise<ToolResult> {
  const effects = await dispatch($, { type: 'run-tool', session, name: registered.get(tool) ?? tool, input });
  const answer = effectOf(effects, 'answer');
  const image = effectOf(effects, 'image');
  if (answer && image) {
    const source = { type: 'base64', media_type: image.mediaType, data: image.base64 };
    return {
      result: [
        { type: 'text', text: answer.text },
        { type: 'image', source },
      ],
    };
  }
  return answer && !answer.isError
    ? { result: answer.text }
    : { deny: answer?.text ?? "carryon's archive is not available." };
}
