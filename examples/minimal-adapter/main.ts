/**
 * Tiny with carryon attached. Each line of standard input is a prompt.
 *
 *     carryon config set readers '["/path/to/examples/minimal-adapter/reader.js"]'
 *     npx tsx examples/minimal-adapter/main.ts
 */
import { createInterface } from 'node:readline';
import { carryonHooks } from './adapter.ts';
import { runSession } from './harness.ts';
import { transport } from './transport.ts';

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
await runSession(lines, carryonHooks(transport, console.error));
