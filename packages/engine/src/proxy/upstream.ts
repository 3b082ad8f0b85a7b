import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { describeError } from '@carryon/core';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { Refusal } from './refusal.ts';

/** These concern one connection, and are not passed on to the next. */
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;
/** These describe the request as it came, before it was unpacked and masked. */
const AS_IT_CAME = /^(?:host|expect|content-length|content-encoding)$/;
/** A model may think for a long time, and the harness has limits of its own. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

const without = (headers: IncomingHttpHeaders, ...patterns: RegExp[]) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !patterns.some((pattern) => pattern.test(name))));

/** The connections to providers. They go through the network's own proxy, if this process's variables name one. */
export class Upstream {
  readonly #agents = new Map<string, Dispatcher>();

  /** Sends a request with `body` in place of its own, and passes the reply on byte for byte as it comes. */
  async forward(url: URL, request: IncomingMessage, body: Buffer | undefined, response: ServerResponse): Promise<void> {
    const left = new AbortController();
    response.once('close', () => response.writableFinished || left.abort());
    const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
    const headers = {
      ...(login && { authorization: `Basic ${login}` }),
      ...without(request.headers, HOP_BY_HOP, AS_IT_CAME),
    };
    const method = request.method as Dispatcher.HttpMethod;
    const reply = await this.#agentFor(url)
      .request({ origin: url.origin, path: url.pathname + url.search, method, headers, body, signal: left.signal })
      .catch((error: unknown) => {
        throw new Refusal(502, `${url.origin} cannot be reached: ${describeError(error)}`);
      });
    if (reply.statusCode >= 300 && reply.statusCode < 400 && reply.headers.location) {
      await reply.body.dump();
      // The harness would follow it, with the request as it was before masking.
      throw new Refusal(400, `${url.origin} answers with a redirect. Set the provider's address to the new one.`);
    }
    response.writeHead(reply.statusCode, without(reply.headers, HOP_BY_HOP)).flushHeaders();
    await pipeline(reply.body, response);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }

  #agentFor({ origin }: URL): Dispatcher {
    const uri = getProxyForUrl(origin);
    const agent = this.#agents.get(uri) ?? (uri ? new ProxyAgent({ uri, ...PATIENT }) : new Agent(PATIENT));
    this.#agents.set(uri, agent);
    return agent;
  }
}
