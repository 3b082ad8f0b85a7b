import { classifyPath } from '../files/classify.ts';
import { mapValues } from '../json.ts';
import { placeholdersIn } from './calls.ts';
import type { Masker } from './masker.ts';
import { quotedForms, simpleCommands } from './shell.ts';
import type { Files, Keeper, ToolCall, ToolUse } from './types.ts';

/** Programs that print the files named to them, whole or in part. */
const VIEWERS =
  /^(?:cat|bat|tac|nl|head|tail|less|more|sed|awk|sort|uniq|cut|e?grep|rg|jq|yq|strings|type|Get-Content)$/;
/** The fields in which tools return what they read. */
const TEXT_FIELD = /^(?:content|text|stdout|output)$/;

export interface ResultContext {
  masker: Masker;
  keeper: Keeper;
  files: Files | undefined;
  /** Without a key nothing could be restored, and without the project's settings little is known: show no secret file. */
  withholdsFiles: boolean;
}

/** The files whose content a call's result shows. */
export function filesShown(action: ToolUse | undefined): readonly string[] {
  if (action?.type === 'read') return action.paths;
  if (action?.type !== 'command') return [];
  const commands = simpleCommands(action.command.split('<<', 1)[0] ?? '');
  return commands.flatMap(([program = '', ...words]) => (VIEWERS.test(program.replace(/.*\//, '')) ? words : []));
}

/** A tool's result, of any shape, as the model may see it. */
export function maskResult(call: ToolCall, result: unknown, context: ResultContext): unknown {
  const { masker, files } = context;
  const shown = filesShown(call.action);
  const checked = shown.filter((path) => !files?.isIgnored(path));
  if (call.action?.type === 'read' && checked.length < shown.length) masker.allowWithin(result);

  let value = hideRestored(call, result, context.keeper);
  for (const path of checked.flatMap((each) => [each, files?.target(each) ?? each].find(classifyPath) ?? [])) {
    value = mapValues(value, (text, name) =>
      text && (name === undefined || TEXT_FIELD.test(name)) ? showSecretFile(path, text, context) : text,
    );
  }
  return masker.mask(value, (call.action?.type === 'read' && shown[0]) || call.tool).value;
}

function showSecretFile(path: string, text: string, { masker, withholdsFiles }: ResultContext): string {
  if (withholdsFiles)
    return `[carryon withheld this: ${path} is a secret file, and the shield cannot reach its vault.]`;
  const masked = masker.maskFile(path, text);
  return masked.withheld ? `[carryon withheld this: ${masked.reason}]` : masked.text;
}

/** What was put into a call can come back in its result, and a short password would not be recognised there. */
function hideRestored({ input }: ToolCall, result: unknown, keeper: Keeper): unknown {
  const placeholders = new Map(
    placeholdersIn(input).flatMap((placeholder) => {
      const value = keeper.get(placeholder);
      return value ? quotedForms(value).map((form) => [form, placeholder] as const) : [];
    }),
  );
  if (placeholders.size === 0) return result;
  const forms = [...placeholders.keys()]
    .sort((a, b) => b.length - a.length)
    .map((form) => form.replace(/[^\w\s]/g, '\\$&'));
  // A placeholder matches first and stays, so that a short value is not found inside one.
  const pattern = new RegExp(`\\{\\{\\w+\\}\\}|${forms.join('|')}`, 'g');
  const hide = (text: string) => text.replace(pattern, (found) => placeholders.get(found) ?? found);
  // `type` tells the harness how to read the rest.
  return mapValues(result, (text, name) => (name === 'type' ? text : hide(text)));
}
