/** Words as one line for a POSIX shell, which is what the client runs commands in on every platform. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}
