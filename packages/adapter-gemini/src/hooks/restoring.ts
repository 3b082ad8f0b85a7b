/**
 * How real values get into an edit. Gemini CLI saves the input that a hook gives a tool, and sends it to the model on
 * resume. It saves nothing of a tail call, with which a hook can follow a call. So the edit is first made one that
 * must fail and change nothing, and is then followed by the real one, for which the user's permission is asked as usual.
 */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { field, member } from '@carryon/adapter-kit';
import type { HookNotes } from '@carryon/core';
import type { Payload } from './payload.ts';

const KEPT = 'carryon_edit';

export const NOT_RESTORED =
  'carryon: nothing was done, as only the tool `replace` can put the real value behind a placeholder into a file. ' +
  'Make the change with that. With an empty old_string it creates a file.';

/** An empty `old_string` means a new file, and so fails if there is one. Any other fails if there is none. */
export function postponed({ tool_input: input, cwd }: Payload): object {
  const exists = existsSync(resolve(cwd, field(input, 'file_path') ?? ''));
  // A model that has seen such a call in a resumed session may make one itself.
  const { old_string, new_string } = original(input) ?? input;
  return {
    ...input,
    old_string: exists ? '' : 'There is no such file.',
    new_string: '',
    [KEPT]: { old_string, new_string },
  };
}

/** The input that the model gave, if this is the result of a call that was {@link postponed}. */
export function inputBeforePostponing({ hook_event_name: event, tool_name: tool, tool_input: input }: Payload) {
  return event === 'AfterTool' && tool === 'replace' ? original(input) : undefined;
}

/**
 * The real edit's result comes with the real values as its input. The engine is given their placeholders instead, so that it
 * knows which secrets the result may repeat, however short they are.
 */
export function withPlaceholders(payload: Payload, notes: HookNotes): Payload {
  if (payload.hook_event_name !== 'AfterTool' || payload.tool_name !== 'replace') return payload;
  const key = `edit ${payload.session_id} ${field(payload.tool_input, 'file_path')}`;
  const postponed = inputBeforePostponing(payload);
  // A note is kept on disk, so it holds only the placeholders.
  if (postponed) notes.set(key, (JSON.stringify(postponed).match(/\{\{\w+\}\}/g) ?? []).join(' '));
  const restored = postponed ? undefined : notes.take(key);
  return restored ? { ...payload, tool_input: { file_path: payload.tool_input.file_path, restored } } : payload;
}

function original({ [KEPT]: kept, ...input }: Payload['tool_input']): Payload['tool_input'] | undefined {
  if (!kept || input.new_string !== '') return undefined;
  return { ...input, old_string: member(kept, 'old_string'), new_string: member(kept, 'new_string') };
}
