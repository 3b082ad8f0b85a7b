// A harness waits for `serve` and `hook`, so each loads only what it needs.
const [command, harness] = process.argv.slice(2);

if (command === 'serve' && harness === undefined) await (await import('./attach.ts')).runServer();
else if (command === 'hook' && harness === 'claude') await (await import('./attach.ts')).runHook();
else await (await import('./program.ts')).runProgram();

export {};
