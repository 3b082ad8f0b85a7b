import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { type ModelRequest, type ModelResponse, type ModelServer, sendJson, strings } from './model-server.ts';
import { Script } from './script.ts';

const STOCK: Record<string, string> = {
  compaction: '<state_snapshot>A summary that keeps no detail.</state_snapshot>',
  router: JSON.stringify({
    complexity_reasoning: 'Easy',
    complexity_score: 1,
    reasoning: 'Easy',
    model_choice: 'flash',
  }),
  side: 'A side reply.',
};

function kindOf(method: string | undefined, body: object): string {
  const part = (name: string) => JSON.stringify(Reflect.get(body, name) ?? '');
  if (method === 'streamGenerateContent') return part('tools').includes('"complete_task"') ? 'subagent' : 'main';
  if (method !== 'generateContent') return 'other';
  if (/complexity_score|model_choice/.test(part('generationConfig'))) return 'router';
  return part('systemInstruction').includes('<state_snapshot>') ? 'compaction' : 'side';
}

/**
 * A stand-in for the Gemini API that plays a script. Its lanes are `main`, `subagent`, `compaction`, `router` and `side`.
 * When the script runs out it answers "Done."
 */
export async function startGeminiServer(): Promise<ModelServer> {
  const script = new Script(STOCK);
  const { requests } = script;

  const server = createServer(async (incoming, outgoing) => {
    const raw = await text(incoming).catch(() => '');
    const body: ModelRequest['body'] = raw ? JSON.parse(raw) : {};
    const method = /\/models\/[^:?]+:(\w+)/.exec(incoming.url ?? '')?.[1];
    const kind = raw ? kindOf(method, body) : 'other';
    const request = { kind, raw, body, headers: incoming.headers, text: strings(body.contents).join('\n') };
    requests.push(request);
    if (kind === 'other') return sendJson(outgoing, method === 'countTokens' ? 200 : 404, { totalTokens: 100 });

    const response = await script.answer(request);
    if (response.status)
      return sendJson(outgoing, response.status, { error: { code: response.status, message: response.text } });
    if (method === 'generateContent') return sendJson(outgoing, 200, answerOf(response));
    outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
    outgoing.end(`data: ${JSON.stringify(answerOf(response))}\n\n`);
  });
  return script.serve(server);
}

function answerOf({ thinking, text, calls = [], contextTokens = 10_000, stopReason = 'STOP' }: ModelResponse): object {
  const parts = [
    ...(thinking ? [{ text: thinking, thought: true }] : []),
    ...(text ? [{ text }] : []),
    ...calls.map(({ tool: name, input: args = {} }) => ({ functionCall: { name, args } })),
  ];
  return {
    candidates: [{ content: { role: 'model', parts }, finishReason: stopReason, index: 0 }],
    usageMetadata: { promptTokenCount: contextTokens, candidatesTokenCount: 10, totalTokenCount: contextTokens + 10 },
  };
}
