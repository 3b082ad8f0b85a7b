import { once } from 'node:events';
import { embedInBackground, isReadOnly, runTool, TOOLS } from '@carryon/engine/internal';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../package.json' with { type: 'json' };
import { remark } from './output.ts';
import { closeServices, lastingServices, soundConfig } from './services.ts';

/** Serves the agent's tools until the client closes standard input. */
export async function serveMcp({ all }: { all?: boolean }): Promise<void> {
  const presentServices = lastingServices(soundConfig);
  void embedInBackground(await presentServices());
  serveStdio(
    () => {
      const server = new McpServer({ name: 'carryon', version: manifest.version });
      for (const [name, { description, input }] of Object.entries(TOOLS)) {
        const annotations = { readOnlyHint: isReadOnly(name), destructiveHint: false, openWorldHint: false };
        server.registerTool(name, { description, inputSchema: input, annotations }, async (args: unknown) => {
          const services = await presentServices();
          const { text, isError } = await runTool(services, name, args, { cwd: process.cwd(), all });
          void embedInBackground(services);
          return { content: [{ type: 'text' as const, text }], isError };
        });
      }
      return server;
    },
    {
      // After a message of over 10 MB the library stops reading, and would say nothing.
      onerror: (error) => remark(`carryon: ${error.message}`),
    },
  );
  await once(process.stdin, 'end');
  await closeServices(await presentServices());
  // An embedder may still be at work, and what it has done is kept.
  process.stdout.write('', () => process.exit(0));
}
