const isAbsolute = (word: string) => /^(?:[\\/]|[a-z]:[\\/])/i.test(word);

/**
 * The words that start a plugin's engine. `recorded` is what `carryon install` noted, and a plugin from a marketplace
 * has none. An upgrade of Node may have removed its program, and with nvm its script too: the PATH then supplies them.
 */
export async function engineCommand(
  recorded: string[] | undefined,
  exists: (path: string) => Promise<boolean>,
): Promise<string[]> {
  const [program, script = '', ...rest] = recorded ?? [];
  const isGone = async (word: string) => isAbsolute(word) && !(await exists(word));
  if (!recorded || !program || (await isGone(script))) return ['carryon', 'serve'];
  if (!(await isGone(program))) return [...recorded, 'serve'];
  return isAbsolute(script) ? ['node', script, ...rest, 'serve'] : ['carryon', 'serve'];
}
