/** Words as one line for a POSIX shell, which takes each of them as it is. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}

/** The same for PowerShell, to which a curly quote is a quote too. */
export function powerShellCommand(words: readonly string[]): string {
  return `& ${words.map((word) => `'${word.replace(/['\u2018-\u201B]/g, '$&$&')}'`).join(' ')}`;
}
