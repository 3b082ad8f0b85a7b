/**
 * An agent on the Vercel AI SDK that keeps its work, remembers past sessions and holds back secrets.
 *
 *     npx tsx examples/ai-sdk/main.ts DATA_FOLDER 'a request'
 */
import { readFile, writeFile } from 'node:fs/promises';
import { createAnthropic } from '@ai-sdk/anthropic';
import { sqliteFiles } from '@carryon/backend-sqlite';
import { createCarryon } from '@carryon/engine';
import { startSession } from '@carryon/engine/ai-sdk';
import { isStepCount, streamText, tool } from 'ai';
import * as z from 'zod';

const [home, prompt] = process.argv.slice(2);
if (!home || !prompt) throw new Error('Give a folder for the data, and a request.');

const { ANTHROPIC_BASE_URL = 'https://api.anthropic.com', MODEL = 'claude-sonnet-4-6' } = process.env;
const model = createAnthropic({ baseURL: `${ANTHROPIC_BASE_URL}/v1` })(MODEL);
const tools = {
  read: tool({
    description: 'Read a file',
    inputSchema: z.object({ path: z.string() }),
    execute: ({ path }) => readFile(path, 'utf8'),
  }),
  write: tool({
    description: 'Write a file',
    inputSchema: z.object({ path: z.string(), content: z.string() }),
    execute: ({ path, content }) => writeFile(path, content).then(() => 'Written.'),
  }),
};

const carryon = createCarryon({ home, store: sqliteFiles });
const session = await startSession(carryon, { searchTools: true });
const { textStream } = streamText({ ...session.wrap({ model, tools }), prompt, stopWhen: isStepCount(20) });
for await (const text of textStream) process.stdout.write(text);
console.log();
await session.end();
await carryon.close();
