import { randomBytes, timingSafeEqual } from 'node:crypto';
import { CarryonError, type Provider, type RequestHeaders } from '@carryon/core';
import { Refusal } from './refusal.ts';

const trimmed = (url: string) => url.replace(/\/+$/, '');

/** The providers that the proxy forwards to. Each has a path of its own, which starts with a token. */
export class Routes {
  readonly #routes: { prefix: Buffer; provider: Provider }[] = [];

  /** Gives the path. It ends as the provider's URL does, from which a harness may tell what the provider can do. */
  add(provider: Provider): string {
    const url = URL.canParse(provider.url) ? new URL(provider.url) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash) {
      const remedy = "Correct it in the harness's settings. It starts with http:// or https://, and has no ? or #.";
      throw new CarryonError('provider-unfit', "A provider's base URL is not one that can be forwarded to.", remedy);
    }
    const prefix = trimmed(
      `/${randomBytes(18).toString('hex')}/${url.hostname.replace(/[^\w.-]/g, '')}${url.pathname}`,
    );
    this.#routes.push({ prefix: Buffer.from(`${prefix}/`), provider });
    return prefix;
  }

  /** Where a request for `target` goes. Nothing in it can choose another host, or leave the base URL. */
  resolve(target: string, headers: RequestHeaders): URL {
    const { pathname, search } = new URL(target, 'http://127.0.0.1');
    const path = Buffer.from(pathname);
    const route = this.#routes.find(
      ({ prefix }) => path.length >= prefix.length && timingSafeEqual(prefix, path.subarray(0, prefix.length)),
    );
    if (!route) throw new Refusal(403, 'This proxy serves only the harness that `carryon run` has started.');
    const base = route.provider.urlFor?.(headers) ?? route.provider.url;
    return new URL(`${trimmed(base)}/${pathname.slice(route.prefix.length)}${search}`);
  }
}
