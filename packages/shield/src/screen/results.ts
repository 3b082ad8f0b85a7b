import { classifyPath } from '../files/classify.ts';
import { mapValues } from '../json.ts';
import { placeholdersIn } from './calls.ts';
import { mapExcerpts } from './excerpts.ts';
import type { Masker } from './masker.ts';
import { quotedForms } from './shell.ts';
import { shownBy } from './shown.ts';
import type { Files, Keeper, ToolCall } from './types.ts';

/** The fields in which tools return what they read. */
const TEXT_FIELD = /^(?:content|text|stdout|output)$/;
const DOTENV_LINE = /(?<=^(?: {0,12}\d{1,9}[\t:-]|[<>] )?)(?:export )?[A-Za-z_]\w* ?=.+/gm;
const SEARCH_HIT = /^([^:\n]{1,400}?)(:\d+:|-\d+-|:(?! ))(.+)/gm;

export interface ResultContext {
  masker: Masker;
  keeper: Keeper;
  files: Files | undefined;
  /** Without a key nothing could be restored, and without the project's settings little is known: show no secret file. */
  withholdsFiles: boolean;
}

/** A tool's result, of any shape, as the model may see it. */
export function maskResult(call: ToolCall, result: unknown, context: ResultContext): unknown {
  const { masker, files } = context;
  const shown = shownBy(call);
  const isRead = call.action?.type === 'read';
  if (isRead && shown.files.some((path) => files?.isIgnored(path))) masker.allowWithin(result);

  let value = hideRestored(call, result, context.keeper);
  const rewrite = (change: (text: string) => string) => {
    value = mapValues(value, (text, name) =>
      text && (name === undefined || TEXT_FIELD.test(name)) ? change(text) : text,
    );
  };
  const secretFiles = shown.files.flatMap((path) => asSecretFile(path, files) ?? []);
  const isMixed = shown.isMixed || secretFiles.length < shown.files.length;
  for (const path of secretFiles) {
    const show = (text: string) => showSecretFile(path, text, context);
    // A dotenv file's lines can be told from the rest of the output. Another's cannot, so all of it counts as theirs.
    rewrite(isMixed && classifyPath(path)?.id === 'dotenv' ? (text) => text.replace(DOTENV_LINE, show) : show);
  }
  if (shown.isSearch) rewrite((text) => maskSearchHits(text, context));
  if (call.action ? call.action.type === 'edit' : shown.isSearch) rewrite((text) => maskExcerpts(call, text, context));
  return masker.mask(value, (isRead && shown.files[0]) || call.tool).value;
}

/** The path, or else the one that it links to, if it names a secret file that the user has not exempted. */
export function asSecretFile(path: string, files: Files | undefined): string | undefined {
  const secret = classifyPath(path) ? path : files?.target(path);
  return secret && classifyPath(secret) && !files?.isIgnored(path) ? secret : undefined;
}

function maskSearchHits(text: string, context: ResultContext): string {
  return text.replace(SEARCH_HIT, (hit, path: string, gutter: string, line: string) =>
    classifyPath(path) && !context.files?.isIgnored(path) ? path + gutter + showSecretFile(path, line, context) : hit,
  );
}

function maskExcerpts(call: ToolCall, text: string, context: ResultContext): string {
  return mapExcerpts(call, text, (path, lines) => {
    const secretFile = path && asSecretFile(path, context.files);
    return secretFile ? showSecretFile(secretFile, lines, context) : lines;
  });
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
