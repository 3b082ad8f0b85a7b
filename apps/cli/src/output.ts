import { printable } from '@carryon/core';

export { count, localTime, table, wrapped } from '@carryon/engine/text';

/** Data, to standard output. Whatever was stored, it cannot drive the terminal. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Progress and remarks, to standard error. */
export function remark(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** A command's result: `data` for programs, or `text` for people. */
export function report(json: boolean | undefined, data: object, text: () => string): void {
  if (!json) {
    print(text());
    return;
  }
  // JSON.stringify leaves the C1 controls as they are, and some terminals obey them.
  const escaped = (control: string) => `\\u00${control.charCodeAt(0).toString(16)}`;
  process.stdout.write(`${JSON.stringify(data, null, 2).replace(/[\x7f-\x9f]/g, escaped)}\n`);
}

/** Something that went wrong, or is worth knowing, although the command goes on. A failure sets the exit status. */
export function complain(text: string, isFailure = false): void {
  remark(`carryon: ${text}`);
  if (isFailure) process.exitCode = 1;
}
