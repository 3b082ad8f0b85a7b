/** Words as one line for a POSIX shell, which takes each of them as it is. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}

/** Scripts that run `command` with their own arguments added, by file name. */
export function launchers(name: string, command: readonly string[]): [name: string, text: string][] {
  const posix: [string, string] = [name, `#!/bin/sh\nexec ${shellCommand(command)} "$@"\n`];
  const batch = `@${command.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ')} %*\r\n`;
  return process.platform === 'win32' ? [posix, [`${name}.cmd`, batch]] : [posix];
}
