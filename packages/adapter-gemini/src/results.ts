/** The text of a tool's result, as Gemini CLI words it and as carryon replaces it. */
import { SHELL } from './tools.ts';

/** The model gets a replaced result as an error, and would otherwise make the call again. */
export const MASKED =
  'carryon: this is no error of the tool. The call ran to its end, so do not repeat it. Its result held secrets, and ' +
  'follows with them masked.\n\n';

const OPENING = '<untrusted_context>\n';
const CLOSING = '\n</untrusted_context>';
const STATUS_LINE = /^\n(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*$/;
const PARTIAL_READ =
  /^\nIMPORTANT: The file content has been truncated\.\nStatus: Showing [\w .-]*\nAction: To read more [\w ',.:]*\n\n--- FILE CONTENT \(truncated\) ---\n/;
const SHELL_ESCAPE =
  /^(I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n)(.*)(\n```)$/s;

/** What a tool itself gave, between the words that Gemini CLI puts around it. The three make up the whole text. */
export function framed(tool: string, text: string): { before: string; output: string; after: string } {
  const isWrapped = text.startsWith(OPENING) && text.endsWith(CLOSING);
  let [start, end] = isWrapped ? [OPENING.length, text.length - CLOSING.length] : [0, text.length];
  if (tool === 'read_file') start += PARTIAL_READ.exec(text.slice(start))?.[0].length ?? 0;
  if (tool === SHELL) {
    if (text.startsWith('Output: ', start)) start += 'Output: '.length;
    for (let line = text.lastIndexOf('\n', end - 1); line >= start; line = text.lastIndexOf('\n', end - 1)) {
      if (!STATUS_LINE.test(text.slice(line, end))) break;
      end = line;
    }
  }
  return { before: text.slice(0, start), output: text.slice(start, end), after: text.slice(Math.max(start, end)) };
}

/** A command that fails is no error to Gemini CLI, which only adds a line `after` its output. */
export const hasFailed = (after: string) => /^(?:Exit Code: -?[1-9]|Signal: [^(0])/m.test(after);

/** The message that tells the model of a command that the user ran with `!`, in the same three parts. */
export function shellEscapeIn(text: string) {
  const [whole, before = '', command = '', output = '', after = ''] = SHELL_ESCAPE.exec(text) ?? [];
  return whole ? { command, before, output, after } : undefined;
}
