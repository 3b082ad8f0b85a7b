import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import manifest from '../package.json' with { type: 'json' };
import type * as alone from './hook/alone.ts';

/** Commands that are run often and waited for, and so are loaded without the others. */
const QUICK = new Map<string, () => Promise<CommandUnknownOpts>>([
  ['search', async () => (await import('./commands/search.ts')).search],
  ['statusline', async () => (await import('./commands/statusline.ts')).statusline],
]);

/** Each way in loads only what it needs. */
async function main([name = '', argument]: string[]): Promise<unknown> {
  if (name === '' && !(await import('node:worker_threads')).isMainThread) return import('./worker.ts');
  if (name === 'hook-engine' && argument) return (await import('./hook/engine.ts')).runEngine(JSON.parse(argument));
  if (name === 'serve' && argument === undefined) return (await import('./run-server.ts')).runServer();
  if (name === '--version' && argument === undefined) return process.stdout.write(`${manifest.version}\n`);
  const quick = QUICK.get(name);
  if (quick) (await import('./hook/short-lived.ts')).expectShortLife();
  const { programOf, runProgram } = await import('./run-program.ts');
  return runProgram(
    quick ? programOf({ 'Commands:': [await quick()] }) : (await import('./program.ts')).buildProgram(),
  );
}

/** `carryon hook` starts in hook/client.ts, which comes here only if no engine has answered. */
export const answerAlone: typeof alone.answerAlone = async (...args) => {
  (await import('./hook/short-lived.ts')).expectShortLife();
  return (await import('./hook/alone.ts')).answerAlone(...args);
};

if (process.argv[2] !== 'hook') void main(process.argv.slice(2));
