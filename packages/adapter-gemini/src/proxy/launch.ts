import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { member } from '@carryon/adapter-kit';
import { CarryonError, type Env, type Provider, type Proxying } from '@carryon/core';
import { geminiHome } from '../home.ts';
import { fileThatSets, settingsFor } from '../settings.ts';

/** One for each way of signing in: an API key, Vertex AI, and a Google account. */
const ADDRESSES = ['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_VERTEX_BASE_URL', 'CODE_ASSIST_ENDPOINT'];

const cannotProxy = (cause: string, remedy: string) =>
  new CarryonError('cannot-proxy', `Gemini CLI cannot be put behind the proxy, as ${cause}.`, remedy);

/** All three addresses are set, as the user can sign in another way in mid-session. */
export const launch: Proxying['launch'] = ({ args, env, cwd }, route) => {
  const variables = withEnvFile(env, cwd);
  refuseWhatGoesRound(args, variables, cwd);
  const url = (name: string, usual: string) => ({ url: variables[name] || usual });
  return {
    program: 'gemini',
    args,
    hooksOffBy: args.some((each) => each.includes('carryon'))
      ? undefined
      : args.find((each) => /^(?:-e|--extensions)(?:=|$)/.test(each)),
    env: {
      ...env,
      GOOGLE_GEMINI_BASE_URL: route(url('GOOGLE_GEMINI_BASE_URL', 'https://generativelanguage.googleapis.com')),
      GOOGLE_VERTEX_BASE_URL: route(vertex(variables)),
      CODE_ASSIST_ENDPOINT: route(url('CODE_ASSIST_ENDPOINT', 'https://cloudcode-pa.googleapis.com')),
    },
  };
};

/** Gemini CLI adds the variables of the nearest `.env`. An address there would lose to the proxy's, unnoticed. */
function withEnvFile(env: Env, cwd: string): Env {
  const filesIn = (folder: string) => [join(folder, '.gemini', '.env'), join(folder, '.env')];
  const above = (folder: string): string[] =>
    folder === dirname(folder) ? [folder] : [folder, ...above(dirname(folder))];
  const own = filesIn(dirname(geminiHome(env)));
  const file = [...above(cwd).flatMap(filesIn), ...own].find((path) =>
    statSync(path, { throwIfNoEntry: false })?.isFile(),
  );
  const saved: Env = file ? { ...parseEnv(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) } : {};
  // Only Gemini CLI knows whether the folder is trusted, and so may say where the user's key is sent.
  const chosen = ADDRESSES.find((name) => saved[name] && !env[name]);
  if (file && chosen && !own.includes(file))
    throw cannotProxy(`${file} sets ${chosen}`, 'If that address is right, set the variable in your shell.');
  return { ...saved, ...env };
}

function refuseWhatGoesRound(args: string[], env: Env, cwd: string): void {
  const settings = settingsFor(env, cwd);
  const isOn = (value: unknown) => Boolean(value) && !/^(?:0|false)$/i.test(String(member(value, 'enabled') ?? value));
  const sandbox = env.GEMINI_SANDBOX
    ? isOn(env.GEMINI_SANDBOX)
    : args.some((each, index) => /^(?:--sandbox(?!=false)|-[dy]*s)/.test(each) && args[index + 1] !== 'false') ||
      settings.some((file) => isOn(file.at(['tools', 'sandbox'])));
  if (sandbox) throw cannotProxy('its sandbox does not keep to the same addresses', 'Set GEMINI_SANDBOX=false.');
  if (args.some((each) => /^--(?:experimental-)?acp\b/.test(each)))
    throw cannotProxy('with --acp the editor can choose another address', 'Leave that out.');

  // With no choice, it would take the proxy for a gateway, which it then refuses to sign in to.
  const hasChosen = [env.GOOGLE_GENAI_USE_GCA, env.GOOGLE_GENAI_USE_VERTEXAI].includes('true');
  if (!hasChosen && !fileThatSets(settings, ['security', 'auth', 'selectedType']))
    throw cannotProxy('no way of signing in has been chosen', 'Start `gemini` once, and choose one.');
}

function vertex({ GOOGLE_VERTEX_BASE_URL: chosen, GOOGLE_CLOUD_LOCATION: location = '' }: Env): Provider {
  const global = 'https://aiplatform.googleapis.com';
  if (chosen) return { url: chosen };
  if (location === 'us' || location === 'eu') return { url: `https://aiplatform.${location}.rep.googleapis.com` };
  if (location === 'global' || !/^[a-z\d-]+$/.test(location)) return { url: global };
  // A key belongs to no location.
  const urlFor: Provider['urlFor'] = (headers) => (headers['x-goog-api-key'] ? global : undefined);
  return { url: `https://${location}-aiplatform.googleapis.com`, urlFor };
}
