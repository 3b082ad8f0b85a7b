import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../package.json' with { type: 'json' };
import { carryon } from './carryon.ts';
import { remark } from './output.ts';

/** Serves the agent's tools until the client closes standard input. */
export async function serveMcp({ all }: { all?: boolean }): Promise<void> {
  await carryon.tools.prepare();
  const tools = await carryon.tools.list();
  serveStdio(
    () => {
      const server = new McpServer({ name: 'carryon', version: manifest.version });
      for (const { name, description, input, inputSchema, readOnly } of tools) {
        const annotations = { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false };
        // The library would make a longer schema of its own from zod's.
        const jsonSchema = { input: () => inputSchema, output: () => inputSchema };
        const schema = { '~standard': { ...input['~standard'], jsonSchema } };
        server.registerTool(
          name,
          { description, inputSchema: schema, annotations },
          async (args: unknown, { mcpReq }) => {
            // Codex, which runs many sessions in one process, says which is calling.
            const named = mcpReq._meta?.sessionId;
            const sessionId = typeof named === 'string' ? named : undefined;
            const { text, isError } = await carryon.tools.run(name, args, { all, sessionId });
            return { content: [{ type: 'text' as const, text }], isError };
          },
        );
      }
      return server;
    },
    {
      // After a message of over 10 MB the library stops reading, and would say nothing.
      onerror: (error) => remark(`carryon: ${error.message}`),
    },
  );
  await once(process.stdin, 'end');
  await carryon.close();
  // An embedder may still be at work, and what it has done is kept.
  process.stdout.write('', () => process.exit(0));
}
