import manifest from '../package.json' with { type: 'json' };
import type * as alone from './hook/alone.ts';

/** As Claude Code runs it, after every message. */
const isForStatusLine = (args: string[]) =>
  !process.stdin.isTTY && (args.length === 0 || (args.length === 2 && args[0] === '--after'));

/** Each way in loads only what it needs. */
async function main([name = '', ...args]: string[]): Promise<unknown> {
  const [argument] = args;
  if (name === '' && !(await import('node:worker_threads')).isMainThread) return import('./worker.ts');
  if (name === 'hook-engine' && argument) return (await import('./hook/engine.ts')).runEngine(JSON.parse(argument));
  if (name === 'serve' && argument === undefined) return (await import('./run-server.ts')).runServer();
  if (name === '--version' && argument === undefined) return process.stdout.write(`${manifest.version}\n`);
  if (name === 'search' || name === 'statusline') (await import('./hook/short-lived.ts')).expectShortLife();
  if (name === 'statusline' && isForStatusLine(args)) {
    const { printStatusLine } = await import('./status-line.ts');
    return printStatusLine({ after: args[1] }).catch(async (error) => (await import('./run-program.ts')).fail(error));
  }
  const { programOf, runProgram } = await import('./run-program.ts');
  if (['', '--json'].includes(name) && argument === undefined)
    return runProgram((await import('./commands/summary/index.ts')).summary);
  if (name === 'search') return runProgram(programOf({ 'Commands:': [(await import('./commands/search.ts')).search] }));
  return runProgram((await import('./program.ts')).buildProgram());
}

/** `carryon hook` starts in hook/client.ts, which comes here only if no engine has answered. */
export const answerAlone: typeof alone.answerAlone = async (...args) => {
  (await import('./hook/short-lived.ts')).expectShortLife();
  return (await import('./hook/alone.ts')).answerAlone(...args);
};

if (process.argv[2] !== 'hook') void main(process.argv.slice(2));
