import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CarryonError, describeError, type Place } from '@carryon/core';
import type { Carryon } from '@carryon/engine';
import { createAdaptorServer } from '@hono/node-server';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';
import * as z from 'zod';
import { Outlines } from './reading/outline.ts';
import { concealed, isUnknown } from './view.ts';
import { VIEWS } from './views/index.ts';

export interface ViewerOptions {
  /** Its own project is listed even if that has no sessions. */
  carryon: Carryon;
  /** The folder with the built page. */
  assets: URL;
  /** By default any that is free. */
  port?: number;
}

const NONE = ["'none'"];
const SELF = ["'self'"];
const POLICY = {
  defaultSrc: NONE,
  baseUri: NONE,
  formAction: NONE,
  frameAncestors: NONE,
  scriptSrc: SELF,
  styleSrc: SELF,
  connectSrc: SELF,
  imgSrc: SELF,
  requireTrustedTypesFor: ["'script'"],
};
const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M3 13 13 3" stroke="#0f766e" stroke-width="4" stroke-linecap="round"/></svg>';

const shell = (token: string) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<link rel="icon" href="/${token}/icon.svg">
<link rel="stylesheet" href="/${token}/style.css">
<script type="module" src="/${token}/page.js"></script>
<div id="root"></div>`;

/** The token is the first part of every path. A cookie would also go to every other server on this machine. */
function createApp(carryon: Carryon, here: Place, assets: URL, token: string): Hono {
  const asset = (name: string) => readFile(new URL(name, assets), 'utf8');
  const outlines = new Outlines();
  return new Hono()
    .use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false }))
    .use(async (context, next) => {
      context.header('Cache-Control', 'no-store');
      // Another site's name can be made to resolve to loopback.
      if (!/^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i.test(context.req.header('Host') ?? ''))
        return context.text('This page is served to 127.0.0.1 and localhost only.', 403);
      if (!(await timingSafeEqual(token, context.req.path.split('/')[1] ?? '')))
        return context.text('Use the address that `carryon ui` printed. It changes with every run.', 403);
      return next();
    })
    .basePath(`/${token}`)
    .get('/page.js', async ({ body }) => body(await asset('page.js'), 200, { 'Content-Type': 'text/javascript' }))
    .get('/style.css', async ({ body }) => body(await asset('style.css'), 200, { 'Content-Type': 'text/css' }))
    .get('/icon.svg', ({ body }) => body(ICON, 200, { 'Content-Type': 'image/svg+xml' }))
    .get('/data/:name', async ({ req, json }) => {
      const view = Object.entries(VIEWS).find(([name]) => name === req.param('name'))?.[1];
      if (!view) return json({ error: 'There is no such view.' }, 404);
      try {
        await carryon.shield.refresh();
        const source = { carryon, archive: await carryon.history.archive(), here, outlines };
        return Response.json(await concealed(source, req.query(), await view.answer(source, req.query())));
      } catch (error) {
        if (error instanceof z.ZodError) return json({ error: z.prettifyError(error) }, 400);
        const isUsage = CarryonError.is(error) && ['usage', 'id-ambiguous'].includes(error.code);
        const status = isUnknown(error) ? 404 : isUsage ? 400 : 500;
        return json({ error: await carryon.shield.conceal(describeError(error)) }, status);
      }
    })
    .get('*', ({ html }) => html(shell(token)));
}

/** Serves the page on loopback. It only reads. */
export async function startViewer({ carryon, assets, port = 0 }: ViewerOptions) {
  const token = randomBytes(18).toString('base64url');
  const { fetch } = createApp(carryon, await carryon.place(), assets, token);
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause) => {
    throw new CarryonError(
      'port-taken',
      `Port ${port} cannot be used (${cause.code}).`,
      'Choose another, or leave --port out.',
      { cause },
    );
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
