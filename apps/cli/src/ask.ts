import { usageError } from './arguments.ts';

/** Asks before a change, unless the user has said `--yes`. With no terminal to ask on, that is wrong usage. */
export async function agreed(question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY)
    throw usageError(`There is no terminal, so this cannot be asked: "${question}"`, 'Add --yes to go ahead.');
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message: question, output: process.stderr })) === true;
}
