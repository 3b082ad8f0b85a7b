import type { Line } from '../detect/lines.ts';
import { classifyPath } from '../files/classify.ts';
import { contentOf } from '../files/entries.ts';
import { asPrecaution, type Found, reasonToWithhold } from '../files/secret-values.ts';
import { mapValues } from '../json.ts';
import { formatOf } from '../spelling/format.ts';
import { findVariables, hideEchoes } from './echoes.ts';
import type { Masker } from './masker.ts';
import { isForeign, linesOfSuspect } from './mixed-output.ts';
import { diffsIn, excerptsIn, type Passage, plainLinesOf, searchHitsIn } from './passages.ts';
import { withSettingsApart } from './reshaped.ts';
import { asSecretFile, type Sources, sourcesOf } from './sources.ts';
import type { Files, ToolCall } from './types.ts';

/** The fields in which tools return what they read. */
export const isTextField = (name = 'text') => /^(?:(?:file_?)?contents?|text|stdout|output|body)$/i.test(name);

export interface ResultContext {
  masker: Masker;
  files: Files | undefined;
  /** Without a key nothing could be restored, and without the project's settings little is known: show no secret file. */
  withholdsFiles: boolean;
}

/** What is to be masked in the lines of a text that come from one file. */
interface Share {
  readonly path: string;
  readonly lines: readonly Line[];
  readonly found: readonly Found[];
}

/** A tool's result, of any shape, as the model may see it. */
export function maskResult(call: ToolCall, result: unknown, context: ResultContext): unknown {
  const { masker, files } = context;
  const sources = sourcesOf(call, files);
  const read = call.action?.type === 'read' ? call.action.paths : [];
  if (read.some((path) => files?.isIgnored(path))) masker.allowWithin(result);
  for (const { path, text, isPrinted } of sources.suspects) if (isPrinted && text) masker.learnFile(path, text);

  // A tool of the user's own may return the file under any name.
  const showsSecretFile = read.length > 0 && sources.suspects.length > 0;
  const hidden = mapValues(hideEchoes(call, result, masker), (text, name) =>
    text && (isTextField(name) || (showsSecretFile && /[\n=]/.test(text) && !read.includes(text)))
      ? (withheld(text, sources, context) ?? maskSecretFiles(text, call, sources, context))
      : text,
  );
  const [only = '', ...more] = sources.isMixed ? [] : sources.printed;
  return masker.mask(hidden, read[0] ?? call.tool, formatOf(more.length > 0 ? '' : only)).value;
}

function withheld(text: string, { suspects }: Sources, { withholdsFiles }: ResultContext): string | undefined {
  for (const { path, file } of suspects.filter(({ isPrinted }) => isPrinted)) {
    const keyless = withholdsFiles ? `${path} is a secret file, and the shield cannot reach its vault.` : undefined;
    const reason = keyless ?? reasonToWithhold(file, text);
    if (reason) return `[carryon withheld this: ${reason}]`;
  }
  return undefined;
}

function maskSecretFiles(text: string, call: ToolCall, sources: Sources, context: ResultContext): string {
  const labelled = passagesIn(text, call, sources).flatMap((passage) => shareOfPassage(passage, text, context));
  const taken = new Set(labelled.flatMap(({ lines }) => lines.map(endOf)));
  const isFree = (line: Line) => !taken.has(endOf(line));
  const shares = [...labelled, ...sharesOfSuspects(text, isFree, call, sources, context)];

  const found = [...shares.flatMap((share) => share.found), ...findVariables(call, text, context.masker)];
  const source = shares.find((share) => share.found.length > 0)?.path ?? call.tool;
  return found.length > 0 ? context.masker.maskFound(text, found, source, formatOf(source)).text : text;
}

const endOf = ({ start, text }: Line) => start + text.length;

function passagesIn(text: string, call: ToolCall, { isSearch }: Sources): Passage[] {
  const type = call.action?.type;
  const hasDiffs = type !== 'read' && text.includes('@@ -');
  const hasExcerpts = type === 'edit' || (isSearch && type !== 'command');
  const lines = isSearch || hasDiffs || hasExcerpts ? plainLinesOf(text) : [];
  return [
    ...(isSearch ? searchHitsIn(lines) : []),
    ...(hasDiffs ? diffsIn(lines) : []),
    ...(hasExcerpts ? excerptsIn(lines, call) : []),
  ];
}

function shareOfPassage({ paths, lines }: Passage, text: string, { masker, files }: ResultContext): Share[] {
  // git puts `a/` and `b/` before the paths in a diff.
  const secret = paths.filter((path) => classifyPath(path) && !files?.isIgnored(path.replace(/^[ab]\//, '')));
  const [path = ''] = secret;
  const file = classifyPath(path);
  if (!file) return [];
  const found = masker.findIn(file, text, lines);
  return [{ path, lines, found: secret.length === paths.length ? found : found.map(asPrecaution) }];
}

/** A result that shows one kind of secret file and nothing else is that file's. In any other, its lines are guessed. */
function sharesOfSuspects(
  text: string,
  isFree: (line: Line) => boolean,
  call: ToolCall,
  { suspects, printed, isMixed, isReshaped }: Sources,
  { masker, files }: ResultContext,
): Share[] {
  if (suspects.length === 0) return [];
  const isOneKind = !isMixed && new Set(suspects.map(({ file }) => file.format)).size === 1;
  const others = printed.flatMap((path) => (asSecretFile(path, files) ? [] : (files?.read?.(path) ?? [])));
  return suspects.map((suspect) => {
    const isCertain = suspect.isPrinted && isOneKind;
    const isRead = call.action?.type === 'read';
    const shown = (isCertain ? contentOf(text) : plainLinesOf(text)).filter(isFree);
    const apart = isRead ? shown : withSettingsApart(shown, suspect.text);
    const lines = isCertain
      ? apart.filter((line) => isRead || !isForeign(line, suspect))
      : linesOfSuspect(suspect, apart, others);
    const found = masker.findIn(suspect.file, text, lines);
    return { path: suspect.path, lines, found: isCertain && !isReshaped ? found : found.map(asPrecaution) };
  });
}
