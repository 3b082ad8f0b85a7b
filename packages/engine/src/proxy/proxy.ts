import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describeError, type Env, type Launch, type Proxying } from '@carryon/core';
import { ProxyMarks } from '../secrets/proxy-marks.ts';
import type { Shields } from '../secrets/shields.ts';
import { locate } from '../system/locate.ts';
import { Marks } from '../system/marks.ts';
import { unpack } from './body.ts';
import { SessionMasking } from './masking.ts';
import { Refusal } from './refusal.ts';
import { Routes } from './routes.ts';
import { Upstream } from './upstream.ts';

const LOOPBACK = '127.0.0.1';

/** A proxy that is listening, and how to start the harness behind it. */
export interface RunningProxy {
  launch: Launch;
  /** The folder whose project's secrets it masks. */
  project: string;
  /** The user's argument that keeps carryon's hooks from running, if there is one. */
  hooksOffBy?: string;
  close(): Promise<void>;
}

/** Masks every request of one harness on its way to the provider. It logs nothing, and keeps no header. */
export class MaskingProxy {
  readonly #routes = new Routes();
  readonly #upstream = new Upstream();
  readonly #sessions = new Map<string, Promise<SessionMasking>>();
  // A connection that it closed for being idle could be the one that the harness is just using.
  readonly #server = createServer({ keepAliveTimeout: 0 }, (request, response) => this.#answer(request, response));
  #project = '';

  constructor(
    private readonly proxying: Proxying,
    private readonly shields: Shields,
  ) {}

  get #address(): string {
    return `http://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}`;
  }

  async start(given: { args: string[]; env: Env; cwd: string }): Promise<RunningProxy> {
    await once(this.#server.listen(0, LOOPBACK), 'listening');
    try {
      const env = { ...given.env, ...exemptingLoopback(given.env), CARRYON_PROXY: this.#address };
      const {
        project = given.cwd,
        hooksOffBy,
        ...launch
      } = this.proxying.launch({ ...given, env }, (provider) => this.#address + this.#routes.add(provider));
      this.#project = project;
      return { launch, project, hooksOffBy, close: () => this.#close() };
    } catch (error) {
      await this.#close();
      throw error;
    }
  }

  async #close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await this.#upstream.close();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const url = this.#routes.resolve(request.url ?? '', request.headers);
      // At this status, a harness makes the same request without one.
      if (request.headers.upgrade) throw new Refusal(426, 'What a WebSocket carries is not masked. Use HTTP.');
      await this.#upstream.forward(url, request, await this.#maskedBody(request), response);
    } catch (error) {
      // A reply that broke off must not look complete.
      if (response.headersSent) return void response.destroy();
      const { status, message } =
        error instanceof Refusal ? error : { status: 500, message: `This was not sent. ${describeError(error)}` };
      response.writeHead(status, { 'content-type': 'application/json' });
      response.end(JSON.stringify(this.proxying.format.error(`carryon: ${message}`)));
    }
  }

  async #maskedBody(request: IncomingMessage): Promise<Buffer | undefined> {
    const bytes = Buffer.concat(await request.toArray());
    if (bytes.length === 0) return undefined;
    const json = unpack(bytes, request.headers['content-encoding']?.toLowerCase() ?? 'identity', this.proxying);
    const session = await this.#session(this.proxying.sessionOf(request.headers) ?? '');
    const shield = await this.shields.of(session.place, { thorough: true });
    shield.keepFileSecrets();
    return session.mask(json, shield);
  }

  /** A session's project is told as it starts, as its hooks tell it, so that both make the same placeholders. */
  #session(id: string): Promise<SessionMasking> {
    const begin = async () => {
      const place = await locate(this.#project);
      const marks = new ProxyMarks(new Marks(this.shields.home));
      marks.cover(id, this.#address, place.project);
      return new SessionMasking(place, this.proxying, () => marks.leaveRaw(id));
    };
    const session = this.#sessions.get(id) ?? begin();
    this.#sessions.set(id, session);
    session.catch(() => this.#sessions.delete(id));
    return session;
  }
}

/** Otherwise a harness would send its requests, still raw, to the network's proxy on their way to this one. */
function exemptingLoopback(env: Env): Env {
  if (!Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name))) return {};
  const exempt = (hosts: string | undefined) => (hosts === '*' ? hosts : hosts ? `${hosts},${LOOPBACK}` : LOOPBACK);
  return { NO_PROXY: exempt(env.NO_PROXY ?? env.no_proxy), no_proxy: exempt(env.no_proxy ?? env.NO_PROXY) };
}
