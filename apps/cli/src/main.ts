import { isMainThread } from 'node:worker_threads';

const SHORT_LIVED = ['hook', 'search', 'statusline'];

// A harness waits for `serve` and `hook`, so each loads only what it needs.
async function main([command, harness]: string[]): Promise<void> {
  if (SHORT_LIVED.includes(command ?? '')) (await import('./short-lived.ts')).expectShortLife();
  if (!isMainThread) await import('./worker.ts');
  else if (command === 'serve' && harness === undefined) await (await import('./run-server.ts')).runServer();
  else if (command === 'hook' && harness === 'claude') await (await import('./run-hook.ts')).runHook();
  else await (await import('./program.ts')).runProgram();
}

void main(process.argv.slice(2));
