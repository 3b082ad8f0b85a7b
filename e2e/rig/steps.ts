import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ModelRequest, ModelResponse } from '@carryon/testkit';
import { filesHolding } from '../../test-support/secrets.ts';
import type { Client } from './client.ts';

export const call = (tool: string, input: object = {}, more: ModelResponse = {}): ModelResponse => ({
  calls: [{ tool, input }],
  ...more,
});

export const bash = (command: string, more: object = {}) => call('Bash', { command, description: 'A step', ...more });

/** Group 1 of the last match in what the model has been told. */
export function seen(request: ModelRequest, pattern: RegExp): string {
  return [...request.text.matchAll(new RegExp(pattern, 'g'))].at(-1)?.[1] ?? 'NOT SEEN';
}

/** The placeholder that the model last saw after `NAME=`. */
export const placeholderOf = (request: ModelRequest, name: string) =>
  seen(request, new RegExp(`${name}=(\\{\\{\\w+\\}\\})`));

export const readIn = (client: Client, path: string) => readFileSync(join(client.project, path), 'utf8');

/** Arguments that add the MCP server `demo`, which serves mcp-get.txt and mcp-fail.txt, and writes mcp-sent.txt. */
export function demoServer(client: Client): string[] {
  const files = ['mcp-get.txt', 'mcp-fail.txt', 'mcp-sent.txt'].map((name) => join(client.project, name));
  const demo = {
    command: process.execPath,
    args: [fileURLToPath(new URL('./mcp-server.mjs', import.meta.url)), ...files],
  };
  return ['--mcp-config', client.write('../mcp.json', JSON.stringify({ mcpServers: { demo } }))];
}

/** The names of the secrets that reached the model, carryon's files or its archive, each with where. */
export function leaks(client: Client, secrets: Record<string, string>): string[] {
  const sessions: { id: string }[] = client.json(['sessions', '--all']).sessions;
  const archived = sessions.map(({ id }) => client.carryon(['show', id, '--events', '--json']).stdout).join();
  return Object.entries(secrets).flatMap(([name, secret]) => {
    // Its end alone, since Markdown escapes the underscore in a prefix.
    const text = secret.slice(-14);
    const requests = client.model.requests
      .filter(({ raw }) => raw.includes(text))
      .map(({ kind }) => `a ${kind} request`);
    const places = [
      ...new Set(requests),
      ...filesHolding(client.carryonHome, text),
      ...(archived.includes(text) ? ['the archive'] : []),
    ];
    return places.map((place) => `${name} in ${place}`);
  });
}

/** Where the lines that are only for the user have got to: a request to the model, or carryon's own data. */
export const strayNotices = (client: Client) =>
  leaks(client, { 'the line on work': 'To read it: carryon', 'the line on secrets': 'To list all that are masked' });
