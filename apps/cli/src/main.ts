import { isMainThread } from 'node:worker_threads';
import type { CommandUnknownOpts } from '@commander-js/extra-typings';

/** Commands that are run often and waited for, and so are loaded without the others. */
const QUICK = new Map<string, () => Promise<CommandUnknownOpts>>([
  ['search', async () => (await import('./commands/search.ts')).search],
  ['statusline', async () => (await import('./commands/statusline.ts')).statusline],
]);

/** Each way in loads only what it needs. */
async function main([name = '', harness]: string[]): Promise<unknown> {
  if (!isMainThread) return import('./worker.ts');
  if (name === 'serve' && harness === undefined) return (await import('./run-server.ts')).runServer();
  const quick = QUICK.get(name);
  if (quick || name === 'hook') (await import('./short-lived.ts')).expectShortLife();
  if (name === 'hook' && harness === 'claude') return (await import('./run-hook.ts')).runHook();
  const { programOf, runProgram } = await import('./run-program.ts');
  return runProgram(
    quick ? programOf({ 'Commands:': [await quick()] }) : (await import('./program.ts')).buildProgram(),
  );
}

void main(process.argv.slice(2));
