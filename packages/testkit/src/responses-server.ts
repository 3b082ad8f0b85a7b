import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { type ModelRequest, type ModelResponse, type ModelServer, sendJson, strings } from './model-server.ts';
import { Script } from './script.ts';

const STOCK: Record<string, string> = {
  compaction: 'A summary that keeps no detail.',
  side: '{"title":"A title"}',
};

/** Whether the client leaves it to the API to compact. */
const wantsCompactionItem = ({ input }: ModelRequest['body']) => input?.at(-1)?.type === 'compaction_trigger';

function kindOf({ body, raw, headers = {} }: Omit<ModelRequest, 'kind'>): string {
  if (wantsCompactionItem(body) || /request_kind\\?":\\?"compaction/.test(raw + headers['x-codex-turn-metadata']))
    return 'compaction';
  if (/"schema":\{[^}]*"title"/.test(JSON.stringify(Reflect.get(body, 'text') ?? {}))) return 'side';
  return headers['x-openai-subagent'] ? 'subagent' : 'main';
}

/**
 * A stand-in for OpenAI's Responses API, at `/v1/responses`, that plays a script. Its lanes are `main`, `subagent`,
 * `compaction` and `side`, which is for titles. When the script runs out it answers "Done."
 */
export async function startResponsesServer(): Promise<ModelServer> {
  const script = new Script(STOCK);
  const { requests } = script;

  const server = createServer(async (incoming, outgoing) => {
    const raw = await text(incoming).catch(() => '');
    const isResponse = raw !== '' && incoming.url?.split('?')[0] === '/v1/responses';
    const body: ModelRequest['body'] = isResponse ? JSON.parse(raw) : {};
    const sent = { raw, body, headers: incoming.headers, text: strings(body.input).join('\n') };
    const request = { ...sent, kind: isResponse ? kindOf(sent) : 'other' };
    const number = requests.push(request);
    if (!isResponse) return sendJson(outgoing, 404, {});

    const response = await script.answer(request);
    if (response.status)
      return sendJson(outgoing, response.status, { error: { type: response.stopReason, message: response.text } });
    const items = wantsCompactionItem(body)
      ? [{ type: 'compaction', encrypted_content: `opaque-${number}` }]
      : itemsOf(response, number);
    sendStream(outgoing, `resp_scripted_${number}`, items, response.contextTokens);
  });
  return script.serve(server);
}

function itemsOf({ thinking, text, calls = [] }: ModelResponse, number: number): object[] {
  const reasoning = {
    type: 'reasoning',
    id: `rs_scripted_${number}`,
    summary: [{ type: 'summary_text', text: thinking }],
    encrypted_content: `opaque-${number}`,
  };
  const message = {
    type: 'message',
    id: `msg_scripted_${number}`,
    role: 'assistant',
    phase: calls.length > 0 ? 'commentary' : 'final_answer',
    content: [{ type: 'output_text', text }],
  };
  return [
    ...(thinking ? [reasoning] : []),
    ...(text ? [message] : []),
    ...calls.map(({ tool: name, namespace, input = {} }, index) => ({
      id: `fc_scripted_${number}_${index}`,
      call_id: `call_scripted_${number}_${index}`,
      name,
      namespace,
      ...(typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) }),
    })),
  ];
}

function sendStream(outgoing: ServerResponse, id: string, items: object[], contextTokens = 100): void {
  const send = (type: string, data: object) =>
    outgoing.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const usage = { input_tokens: contextTokens, output_tokens: 10, total_tokens: contextTokens + 10 };
  outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
  send('response.created', { response: { id } });
  for (const item of items) send('response.output_item.done', { item });
  send('response.completed', { response: { id, usage } });
  outgoing.end();
}
