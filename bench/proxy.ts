import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Figure, median, range, typical } from './figure.ts';
import { CLI, inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

const REQUEST_BYTES = 500_000;
const PAIRS = 201;
const WARM_UP = 20;
/** It stands in for Codex: it says where it was told to send its requests, and waits. */
const STAND_IN = '#!/bin/sh\necho "$@"\nexec cat\n';
const REPORT_CPU =
  'data:text/javascript,process.on("SIGUSR2",()=>{const{user,system}=process.cpuUsage();console.log((user+system)/1e3)})';

async function timePost(url: string, body: Buffer): Promise<number> {
  const start = performance.now();
  const [response] = await once(request(`${url}/responses`, { method: 'POST' }).end(body), 'response');
  await once(response.resume(), 'end');
  if (response.statusCode !== 200) throw new Error(`The request was answered with ${response.statusCode}.`);
  return performance.now() - start;
}

/** Requests through the built `carryon run codex`, against the same ones sent straight to the provider. */
export function benchProxy(): Promise<Figure[]> {
  return inScratchFolder(async (home) => {
    const place = new Workplace(home);
    let received: Buffer[] = [];
    const provider = createServer(async (incoming, response) => {
      received = await incoming.toArray();
      response.end('data: {}\n\n');
    });
    await once(provider.listen(0, '127.0.0.1'), 'listening');
    const direct = `http://127.0.0.1:${(provider.address() as AddressInfo).port}/v1`;
    chmodSync(place.write(join(home, 'bin', 'codex'), STAND_IN), 0o755);
    const args = ['--import', REPORT_CPU, CLI, 'run', 'codex', '-c', `openai_base_url=${direct}`];
    const env = { ...place.env, PATH: `${join(home, 'bin')}:${place.env.PATH}` };
    const child = spawn(process.execPath, args, { cwd: place.project, env, stdio: ['pipe', 'pipe', 'ignore'] });
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const proxied = /openai_base_url="(.*?)"/.exec((await lines.next()).value)?.[1] ?? '';
    const cpuMs = async () => child.kill('SIGUSR2') && (await lines.next()).value;

    let calls = 0;
    const step = () => {
      const call_id = `call_${++calls}`;
      const input = `text(await tools.exec_command({ cmd: "cat src/part${calls}.ts" }))`;
      const output = `${place.text()} ${place.secrets[calls % 10] ?? ''}`;
      const parts = ['Script completed\nOutput:\n', JSON.stringify({ exit_code: 0, output })];
      return [
        { type: 'custom_tool_call', name: 'exec', call_id, input },
        { type: 'custom_tool_call_output', call_id, output: parts.map((text) => ({ type: 'input_text', text })) },
      ];
    };
    const history = step();
    while (JSON.stringify(history).length < REQUEST_BYTES) history.push(...step());
    async function pair(model = 'a-model') {
      const body = Buffer.from(JSON.stringify({ model, input: [...history, ...step()] }));
      const [straight, masked] = [await timePost(direct, body), await timePost(proxied, body)];
      const sent = Buffer.concat(received);
      if (place.secrets.some((secret) => sent.includes(secret))) throw new Error('A secret was forwarded.');
      return { added: masked - straight, ratio: masked / straight };
    }

    try {
      const first = await pair();
      for (const _ of range(WARM_UP)) await pair();
      const before = await cpuMs();
      const pairs = [];
      for (const _ of range(PAIRS)) pairs.push(await pair());
      const cpu = ((await cpuMs()) - before) / PAIRS;
      const changed = [];
      for (const round of range(WARM_UP)) changed.push((await pair(`model-${round}`)).added);
      const added = typical(pairs.map((each) => each.added));
      return [
        { name: 'Added to a warm request of 500 kB with one new result', ...added, unit: 'ms', target: '10 or less' },
        { name: 'The same', value: median(pairs.map(({ ratio }) => ratio)), unit: '× sent straight' },
        { name: "The proxy's CPU time for it, on all threads", value: cpu, unit: 'ms' },
        { name: 'Added after a change of model, when all is parsed again', ...typical(changed), unit: 'ms' },
        { name: 'Added to the first, in which all is new', value: first.added, unit: 'ms' },
      ];
    } finally {
      child.stdin.end();
      await once(child, 'exit');
      provider.close().closeAllConnections();
    }
  });
}
