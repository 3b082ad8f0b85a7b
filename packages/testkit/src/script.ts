import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelRequest, ModelResponse, ModelServer, Step } from './model-server.ts';

/** What a scripted model does, whichever API it speaks. */
export class Script {
  readonly requests: ModelRequest[] = [];
  readonly lanes = new Map<string, Step[]>();

  /** `stock` is what each kind of request is told once its lane is empty. Any other kind is told "Done." */
  constructor(private readonly stock: Record<string, string>) {}

  async answer(request: ModelRequest): Promise<ModelResponse> {
    const step = this.lanes.get(request.kind)?.shift() ?? { text: this.stock[request.kind] ?? 'Done.' };
    const response = typeof step === 'function' ? await step(request) : step;
    if (response.delayMs) await sleep(response.delayMs, undefined, { ref: false });
    return response;
  }

  async serve(server: Server): Promise<ModelServer> {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return {
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      requests: this.requests,
      script: (steps, lane = 'main') => void this.lanes.set(lane, [...(this.lanes.get(lane) ?? []), ...steps]),
      async close() {
        server.closeAllConnections();
        await once(server.close(), 'close');
      },
    };
  }
}
