import { once } from 'node:events';
import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { remark, report } from '../output.ts';

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}

export const ui = new Command('ui')
  .description('Serve a local page for reading sessions, handoffs, notes and reports in a browser, until Ctrl-C')
  .option('--port <number>', 'the port on 127.0.0.1 (default: any that is free)', parsePort)
  .option('--json', 'print the address as JSON')
  .action(async ({ port, json }) => {
    const { startViewer } = await import('@carryon/viewer');
    const { url, close } = await startViewer({ carryon, port, assets: new URL('./viewer/', import.meta.url) });
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    report(json, { url }, () => url);
    remark('Open that address in a browser. Anyone on this machine who has it can read your archive. Ctrl-C stops.');
    await stopped;
    await close();
  });
