/** The providers in Codex's settings, as it layers them. A project's own settings cannot name one. */
import { join } from 'node:path';
import { member } from '@carryon/adapter-kit';
import { CarryonError, type Env, type Provider } from '@carryon/core';
import { parse } from 'smol-toml';
import { codexHome } from '../home.ts';
import { readConfig } from '../install/config-file.ts';

const SYSTEM = '/etc/codex';
/** What these say outranks the command line. */
const MANAGED = ['managed_config.toml', 'requirements.toml'].map((name) => join(SYSTEM, name));

/** With no base URL, Codex chooses by how the user has signed in. Only a ChatGPT sign-in sends this header. */
const OPENAI: Provider = {
  url: 'https://chatgpt.com/backend-api/codex',
  urlFor: (headers) => (headers['chatgpt-account-id'] ? undefined : 'https://api.openai.com/v1'),
};

export interface Choices {
  profile?: string;
  /** Each is `key=value`. */
  overrides: string[];
  ignoresUserConfig: boolean;
}

export const cannotProxy = (cause: string, remedy: string) =>
  new CarryonError('cannot-proxy', `Codex cannot be put behind the proxy, as ${cause}.`, remedy);

/** A value that is not TOML is taken as a text, as Codex takes it. */
function layerOf(override: string): unknown {
  const [key = '', text = ''] = override.split(/=(.*)/s).map((part) => part.trim());
  let value: unknown;
  try {
    value = parse(`value = ${text}`, { integersAsBigInt: 'asNeeded' }).value;
  } catch {
    value = text.replace(/^["']+|["']+$/g, '');
  }
  return key.split('.').reduceRight((inner, name) => ({ [name]: inner }), value);
}

const at = (layer: unknown, path: string[]) => path.reduce(member, layer);

/**
 * Each provider, by the setting that holds its base URL. All are given, and keep their ids, since Codex resumes a
 * session only with the provider that it began with.
 */
export function providersOf({ profile, overrides, ignoresUserConfig }: Choices, env: Env): Map<string, Provider> {
  const own = [...(ignoresUserConfig ? [] : ['config.toml']), ...(profile ? [`${profile}.config.toml`] : [])];
  const files = [join(SYSTEM, 'config.toml'), ...own.map((name) => join(codexHome(env), name))];
  const managed = MANAGED.map((path) => readConfig(path));
  const layers = [...files.map((path) => readConfig(path)), ...overrides.map(layerOf), ...managed];
  const setting = (path: string[], among: unknown[] = layers) =>
    among.map((layer) => at(layer, path)).findLast((value) => value !== undefined);

  const urlPath = (id: string) => (id === 'openai' ? ['openai_base_url'] : ['model_providers', id, 'base_url']);
  const defined = new Set(layers.flatMap((layer) => Object.keys(member(layer, 'model_providers') ?? {})));
  function obstacle(id: string): string | undefined {
    const entry = (name: string) => setting(['model_providers', id, name]);
    if (id !== 'openai' && !(defined.has(id) && entry('name'))) return 'is not defined in its settings';
    if (entry('aws') || entry('credential_file')) return 'signs or addresses its requests by itself';
    if (/[.=]/.test(id)) return 'has a . or = in its id, and so cannot be set from the command line';
    return setting(urlPath(id), managed) ? 'has an address that your organisation has fixed' : undefined;
  }

  const chosen = String(setting(['model_provider']) ?? 'openai');
  const remedy = 'Choose one that has a `base_url` of yours under [model_providers], or start Codex as usual.';
  if (obstacle(chosen)) throw cannotProxy(`its provider "${chosen}" ${obstacle(chosen)}`, remedy);
  return new Map(
    ['openai', ...defined]
      .filter((id) => !obstacle(id))
      .map((id) => {
        const url = setting(urlPath(id));
        return [urlPath(id).join('.'), url ? { url: String(url) } : OPENAI];
      }),
  );
}
