import { type Line, linesOf } from '../detect/lines.ts';
import { classifyPath } from '../files/classify.ts';
import { restOf } from '../files/entry.ts';
import { asPrecaution } from '../files/secret-values.ts';
import { mapValues } from '../json.ts';
import { formatOf } from '../spelling/format.ts';
import type { ResultContext } from './results.ts';
import { namedBy } from './shown.ts';
import { asSecretFile, isPlainlyPath } from './sources.ts';
import type { ToolCall } from './types.ts';

const WRITTEN_TEXT = /^(?:content|text|(?:old|new)_?(?:string|text|str))$/i;
const PATCH = /^(?:_?input|diff|patch(?:_?text)?)$/i;
const WRITES = /(?<![\d&])>|\btee\b|\bsed\b/;

const NAME = '[A-Z][A-Z\\d_]*=';
/** A setting in a command: a line of a here-document, a quoted argument, or a bare one as in sed's replacement. */
const SETTING_IN_COMMAND = new RegExp(
  [
    `(?<=\\n(?:export )?)${NAME}.+`,
    `(?<=(["'])(?:export )?)${NAME}(?:(?!\\1|\\\\n).)+`,
    `(?<=[/|]|\\\\n|echo )${NAME}(?!\\.\\*)[^\\s/|"'\\\\]+`,
  ].join('|'),
  'g',
);

/**
 * A call from a transcript, with what it writes to a secret file masked. The model wrote that, so a live call needs
 * no masking, but the archive gives it to later sessions.
 */
export function maskRecordedCall<Call extends ToolCall>(call: Call, { masker, files }: ResultContext): Call {
  const { action } = call;
  const written = pathsWrittenBy(call);
  const [path = ''] = written.flatMap((each) => asSecretFile(each, files) ?? []);
  const file = classifyPath(path);
  if (!file) return call;

  if (action?.type !== 'command') {
    const input = mapValues(call.input, (text, name = 'text') => {
      if (!WRITTEN_TEXT.test(name) && !PATCH.test(name)) return text;
      const lines = PATCH.test(name) ? linesInPatch(text, written.length === 1) : [...linesOf(text)];
      return masker.maskFound(text, masker.findIn(file, text, lines), path, formatOf(path)).text;
    });
    return input === call.input ? call : { ...call, input };
  }

  const lines = [...action.command.matchAll(SETTING_IN_COMMAND)].map(({ 0: text, index }) => ({ text, start: index }));
  const found = masker.findIn(file, action.command, lines).map(asPrecaution);
  const command = masker.maskFound(action.command, found, path, 'text').text;
  if (command === action.command) return call;
  const input = mapValues(call.input, (text) => (text === action.command ? command : text));
  return { ...call, action: { ...action, command }, input };
}

function pathsWrittenBy(call: ToolCall): readonly string[] {
  const { action } = call;
  if (action?.type === 'edit') return action.paths;
  const mayWrite = action?.type === 'command' && WRITES.test(action.command);
  return mayWrite ? namedBy(call).filter((path) => isPlainlyPath(path) && classifyPath(path)) : [];
}

/** In a patch that also changes other files, only what looks like a variable counts. */
function linesInPatch(patch: string, isOnlyFile: boolean): Line[] {
  const isOwn = isOnlyFile ? /^[-+ ](?![-+]{2} )./ : new RegExp(`^[-+ ](?:export )?${NAME}`);
  return [...linesOf(patch)].flatMap((line) => (isOwn.test(line.text) ? restOf(line, 1) : []));
}
