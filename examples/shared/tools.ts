/** The examples' two tools. They know nothing of carryon, and ask no permission. */
import { readFile, writeFile } from 'node:fs/promises';

export interface ToolCall {
  id: string;
  name: string;
  input: { path: string; content?: string };
}

export interface ToolResult {
  text: string;
  isError: boolean;
}

const taking = (...names: string[]) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  required: names,
});

export const TOOLS = [
  { name: 'read', description: 'Read a file', input_schema: taking('path') },
  { name: 'write', description: 'Write a file', input_schema: taking('path', 'content') },
];

export async function runTool({ name, input: { path, content = '' } }: ToolCall): Promise<ToolResult> {
  try {
    const text = name === 'write' ? await writeFile(path, content) : await readFile(path, 'utf8');
    return { text: text ?? 'Written.', isError: false };
  } catch (error) {
    return { text: String(error), isError: true };
  }
}
