import { match, ok, deepStrictEqual as same } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as claude from '@carryon/adapter-claude/node';
import * as omp from '@carryon/adapter-omp/node';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { Declaration, type Hello, type HostSession, PROTOCOL_VERSION } from '@carryon/core';
import { EngineClient, EngineLink, rewritten, textsOf } from '@carryon/core/client';
import * as engine from '@carryon/engine';
import { startModelServer } from '@carryon/testkit';
import { DocumentReader, ForwardingSpool, LoneServer, NoFallback, PipeTransport } from './ports.ts';
import { events, token } from './sample.ts';

const cwd = resolve('.');

export async function useEngine(): Promise<void> {
  const env = { CARRYON_HOME: resolve('home') };
  const home = engine.findHome(env);
  const { config } = engine.loadConfig(home.configFile);
  same(config.baton, engine.Config.parse({}).baton);
  const shields = new engine.Shields(home, env);
  const store = new ForwardingSpool(await openSqliteStore(home.storeFile));
  const connect: engine.Connect = async () => new LoneServer(store);
  const services = engine.createServices({
    store,
    shields,
    config,
    readers: [new DocumentReader()],
    servers: { connect },
  });

  const session = (id: string): HostSession => ({ id, cwd, transcript: resolve(`${id}.mine`), attended: true });
  writeFileSync('one.mine', JSON.stringify({ session: { id: 'one', cwd }, events }));
  const files = await engine.findTranscripts(services.readers, ['one.mine']);
  same((await engine.ingestFiles(services, files)).events, 4);

  const background: engine.Background = (host, event) => engine.relay(services, host, event);
  const transport = new PipeTransport((hello: Hello) => new engine.Dispatcher(hello, { shields, background }));
  const adapter = { harness: 'mine', mode: 'pipes', cwd, pid: process.pid, effects: ['inject', 'rewrite', 'notify'] };
  const link = new EngineLink(adapter, new NoFallback());
  await link.dispatch(transport, { type: 'start', session: session('one'), source: 'new' });
  await link.dispatch(transport, { type: 'end', session: session('one'), reason: 'clear' });
  const started = await link.dispatch(transport, { type: 'start', session: session('two'), source: 'clear' });
  match(textsOf(started, 'inject').join(), /leave billing alone/);

  const content = { type: 'content', source: 'a tool', value: token } as const;
  const masked = rewritten(token, await new EngineClient(adapter, 60_000).dispatch(transport, content));
  match(masked, /^\{\{GITHUB_TOKEN_[\da-f]{8}\}\}$/);
  const alone = new engine.Dispatcher(
    { ...adapter, protocol: PROTOCOL_VERSION },
    { shields, background: async () => [] },
  );
  same(rewritten(token, await alone.dispatch(content)), masked);
  await store.close();
}

export async function useAdapters(): Promise<void> {
  const env = { HOME: resolve('user'), CLAUDE_CONFIG_DIR: resolve('user/claude') };
  same(claude.claudeConfigDir(env), env.CLAUDE_CONFIG_DIR);
  ok(omp.ompRoot(env).endsWith('.omp'));
  same([claude.claudeReader(env).harness, omp.ompReader(env).harness], ['claude', 'omp']);
  same(await claude.claudeReader(env).recognises('one.mine'), false);
  for (const declaration of [claude.MOD, claude.HOOKS, omp.EXTENSION, omp.HEADLESS]) Declaration.parse(declaration);
  const options = { command: ['carryon'], env };
  for (const installer of [claude.claudeInstaller({ ...options, mod: true }), omp.ompInstaller(options)]) {
    installer.planInstall().apply();
    same(installer.installed()?.command, ['carryon']);
    installer.planUninstall().apply();
    same(installer.installed(), undefined);
  }
}

export async function useTestkit(): Promise<void> {
  const model = await startModelServer();
  model.script([{ text: 'Scripted.' }]);
  const body = JSON.stringify({
    model: 'm',
    tools: [{ name: 'read' }],
    messages: [{ role: 'user', content: 'Hello' }],
  });
  match(await (await fetch(`${model.url}/v1/messages`, { method: 'POST', body })).text(), /Scripted\./);
  await model.close();
}
