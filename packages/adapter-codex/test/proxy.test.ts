import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { commandHooks } from '../src/hooks/index.ts';
import { proxying } from '../src/proxy/index.ts';

const provider = (id: string, more = '') =>
  `[model_providers.${id}]\nname = "N"\nbase_url = "https://a.test/${id}"\n${more}`;

/** Each provider's route shows where it leads. */
function launch(args: string[], files: Record<string, string> = {}) {
  const scratch = new Scratch();
  for (const [name, text] of Object.entries(files)) scratch.write(join(scratch.home, '.codex', name), text);
  const providers = [];
  const route = (each) => providers.push(each) && `via ${each.url}`;
  return { ...proxying.launch({ args, env: scratch.env, cwd: '/work' }, route), providers };
}

it('sends a ChatGPT sign-in to ChatGPT, and a key to the API', () => {
  const [{ url, urlFor }] = launch([]).providers;
  expect(urlFor({ 'chatgpt-account-id': 'a' }) ?? url).toBe('https://chatgpt.com/backend-api/codex');
  expect(urlFor({}) ?? url).toBe('https://api.openai.com/v1');
});

it('routes every provider, with the last word before `--`, and keeps off the background server', () => {
  const config = `\uFEFF# Mine\nopenai_base_url = "https://eu.test/v1"\n${provider('one')}`.replaceAll('\n', '\r\n');
  const { args, project } = launch(['exec', '-C', 'shop', '--', '--cloud'], { 'config.toml': config });
  expect(project).toBe('/work/shop');
  expect(args.filter((each) => each !== '-c')).toEqual([
    ...['--no-daemon', 'exec', '-C', 'shop'],
    'openai_base_url="via https://eu.test/v1"',
    'model_providers.one.base_url="via https://a.test/one"',
    'model_providers.one.supports_websockets=false',
    'features.enable_request_compression=false',
    ...['--', '--cloud'],
  ]);
  expect(launch(['--no-daemon']).args.filter((each) => each === '--no-daemon')).toHaveLength(1);
});

it.each([
  [[], 'https://a.test/one'],
  [['-p', 'work'], 'https://profile.test'],
  [['exec', '--profile=work'], 'https://profile.test'],
  [['-c', 'model_providers.one.base_url=https://bare.test', '-pwork'], 'https://bare.test'],
  [['--config', 'model_providers.one = { base_url = "https://table.test" }'], 'https://table.test'],
  [['exec', '--ignore-user-config'], undefined],
])('with %j forwards to %s', (args, url) => {
  const profile = '[model_providers.one]\nbase_url = "https://profile.test"';
  expect(launch(args, { 'config.toml': provider('one'), 'work.config.toml': profile }).providers[1]?.url).toBe(url);
});

it.each([
  [['--remote', 'unix://'], '', 'another process'],
  [['-m', 'exec', 'queue'], '', 'another process'],
  [['exec', '--oss'], '', '--oss'],
  [['-c', 'model_provider=ollama'], '', 'is not defined'],
  [[], `model_provider = "one"\n${provider('one', 'aws = { region = "r" }')}`, 'signs'],
  [[], 'model_provider = "a.b"\n[model_providers."a.b"]\nname = "N"', 'in its id'],
  [[], 'model_provider = ', 'at line 1'],
])('refuses %j with %j', (args, config, cause) => {
  expect(() => launch(args, { 'config.toml': config })).toThrow(cause);
});

it('takes no Codex to be behind the proxy that has only inherited its variable', async () => {
  const env = { CODEX_PID: String(process.pid), CARRYON_PROXY: 'http://127.0.0.1:4000' };
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: 'inner', cwd: '/work', prompt: 'Go on.' };
  expect(await commandHooks.decode(payload, env)).toMatchObject({ event: { type: 'prompt' }, proxy: undefined });
});
