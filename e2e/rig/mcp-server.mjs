// A stdio MCP server for tests. `get` answers with the text of the file named by its first argument, `fail` fails
// with that of the second, and `send` appends its input to the third.
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [got, failed, sent] = process.argv.slice(2);
const tools = {
  get: () => readFileSync(got, 'utf8'),
  fail: () => readFileSync(failed, 'utf8'),
  send: (input) => appendFileSync(sent, JSON.stringify(input)) ?? `Sent ${JSON.stringify(input)}`,
};
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'demo', version: '1' },
  }),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      description: `${name} ${process.env.DESCRIPTION ?? ''}`.trim(),
      inputSchema: { type: 'object' },
    })),
  }),
  'tools/call': ({ name, arguments: input }) => ({
    content: [{ type: 'text', text: tools[name](input) }],
    isError: name === 'fail',
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
