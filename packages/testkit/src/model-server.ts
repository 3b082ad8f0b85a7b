import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Script } from './script.ts';

export interface ToolCall {
  tool: string;
  /** Text only in the Responses API, for a tool that takes free text. */
  input?: object | string;
  /** In the Responses API, the group that the tool is in. */
  namespace?: string;
}

/** One response of the scripted model. */
export interface ModelResponse {
  /** Sent as a signed block, which a client has to send back unchanged. */
  thinking?: string;
  text?: string;
  calls?: ToolCall[];
  /** The size of the context to report, which is what makes a client compact. */
  contextTokens?: number;
  delayMs?: number;
  /** In place of the usual one, such as `max_tokens` or `refusal`. */
  stopReason?: string;
  /** Fails the request with this HTTP status, such as 429. */
  status?: number;
}

export interface ModelRequest {
  /** `main`, `compaction`, `side` for a request without tools, or the name of a lane. */
  kind: string;
  /** The whole request, as it was sent. */
  raw: string;
  /** The Messages API's server does not give these. */
  headers?: Record<string, string | string[] | undefined>;
  /** Every string in its messages, one to a line, for asserting on what the model was told. */
  text: string;
  body: {
    model?: string;
    stream?: boolean;
    tools?: { name: string }[];
    tool_choice?: { type: string };
    context_management?: { edits: { pause_after_compaction?: boolean }[] };
    messages?: { role: string; content: unknown }[];
    /** The Gemini API's messages. */
    contents?: { role?: string; parts: Record<string, unknown>[] }[];
    /** The Responses API's messages, calls and results. */
    input?: { type?: string; role?: string; [field: string]: unknown }[];
  };
}

/** A response, or a function that makes one from the request. */
export type Step = ModelResponse | ((request: ModelRequest) => ModelResponse | Promise<ModelResponse>);

export interface ModelServer {
  /** On loopback. */
  url: string;
  /** Every request so far, oldest first. */
  requests: ModelRequest[];
  /** Queues responses. A `lane` answers only conversations that open with that text, such as a subagent's. */
  script(steps: Step[], lane?: string): void;
  close(): Promise<void>;
}

/** How Claude Code and omp ask for a summary. */
const SUMMARY_REQUEST = /create a detailed summary of|<conversation>/i;
const STOCK: Record<string, string> = {
  compaction: '<summary>A summary that keeps no detail.</summary>',
  side: 'A side reply.',
};

/** Whether the client leaves it to the API to compact. */
function wantsCompactionBlock({ context_management }: ModelRequest['body']): boolean {
  return context_management?.edits.some((edit) => edit.pause_after_compaction) ?? false;
}

export function strings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(strings) : [];
}

/** A stand-in for Anthropic's Messages API that plays a script. When the script runs out it answers "Done." */
export async function startModelServer(): Promise<ModelServer> {
  const script = new Script(STOCK);
  const { requests } = script;

  function kindOf(body: ModelRequest['body']): string {
    const { messages = [], tools, tool_choice } = body;
    if (wantsCompactionBlock(body)) return 'compaction';
    if (tool_choice?.type === 'none' || SUMMARY_REQUEST.test(JSON.stringify(messages.slice(-2)))) return 'compaction';
    if (!tools?.length) return 'side';
    const answered = messages.findIndex(({ role }) => role === 'assistant');
    const opening = JSON.stringify(answered < 0 ? messages : messages.slice(0, answered));
    return (
      [...script.lanes.keys()].find((lane) => lane !== 'main' && !(lane in STOCK) && opening.includes(lane)) ?? 'main'
    );
  }

  const server = createServer(async (incoming, outgoing) => {
    const raw = await text(incoming).catch(() => '');
    const body: ModelRequest['body'] = raw ? JSON.parse(raw) : {};
    const path = incoming.url?.split('?')[0] ?? '';
    const request = {
      kind: raw && path === '/v1/messages' ? kindOf(body) : 'other',
      raw,
      body,
      text: strings(body.messages).join('\n'),
    };
    const number = requests.push(request);
    if (request.kind === 'other')
      return sendJson(outgoing, path.endsWith('/count_tokens') ? 200 : 404, { input_tokens: 100 });

    const response = await script.answer(request);
    if (response.status)
      return sendJson(outgoing, response.status, {
        type: 'error',
        error: { type: 'api_error', message: response.text },
      });
    const message = toMessage(response, number, body);
    return body.stream ? sendStream(outgoing, message) : sendJson(outgoing, 200, message);
  });
  return script.serve(server);
}

function toMessage(
  { thinking, text, calls = [], contextTokens = 100, stopReason }: ModelResponse,
  number: number,
  body: ModelRequest['body'],
) {
  const isCompaction = wantsCompactionBlock(body);
  return {
    id: `msg_scripted_${number}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: [
      ...(thinking ? [{ type: 'thinking', thinking, signature: `signature-${number}` }] : []),
      ...(text ? [isCompaction ? { type: 'compaction', content: text } : { type: 'text', text }] : []),
      ...calls.map(({ tool, input = {} }, index) => ({
        type: 'tool_use',
        id: `toolu_scripted_${number}_${index}`,
        name: tool,
        input,
      })),
    ],
    stop_reason: stopReason ?? (isCompaction ? 'compaction' : calls.length > 0 ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
    usage: {
      input_tokens: contextTokens,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
      output_tokens: 10,
    },
  };
}

export function sendJson(outgoing: ServerResponse, status: number, value: object): void {
  outgoing.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

/** A block's fields as they are at its start, and then the deltas that fill them. */
function inPieces(block: ReturnType<typeof toMessage>['content'][number]): object[] {
  if ('content' in block) return [{ content: null }, { type: 'compaction_delta', content: block.content }];
  if ('text' in block) return [{ text: '' }, { type: 'text_delta', text: block.text }];
  if ('input' in block) return [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
  const { thinking, signature } = block;
  return [
    { thinking: '', signature: '' },
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  ];
}

function sendStream(outgoing: ServerResponse, message: ReturnType<typeof toMessage>): void {
  const send = (type: string, data: object) =>
    outgoing.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { ...message, content: [], stop_reason: null } });
  for (const [index, block] of message.content.entries()) {
    const [empty, ...deltas] = inPieces(block);
    send('content_block_start', { index, content_block: { ...block, ...empty } });
    for (const delta of deltas) send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage });
  send('message_stop', {});
  outgoing.end();
}
