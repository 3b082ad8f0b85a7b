import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Proxying } from '@carryon/core';
import { cannotProxy, providersOf } from './providers.ts';

const text = { type: 'string' } as const;
/** Those of Codex's options that matter here, and those whose values could be taken for a subcommand. */
const OPTIONS = {
  config: { ...text, short: 'c', multiple: true },
  profile: { ...text, short: 'p' },
  cd: { ...text, short: 'C' },
  model: { ...text, short: 'm' },
  sandbox: { ...text, short: 's' },
  image: { ...text, short: 'i' },
  'ask-for-approval': { ...text, short: 'a' },
  'add-dir': text,
  enable: text,
  disable: { ...text, multiple: true },
} as const;

/** With these the work is done by a process that was not started here. */
const ELSEWHERE = ['--remote', '--cloud', 'cloud', 'agents', 'queue', 'remote-control', 'app'];

export const launch: Proxying['launch'] = ({ args, env, cwd }, route) => {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const { values, positionals } = parseArgs({ args: args.slice(0, end), options: OPTIONS, strict: false });
  // These call no model, and `sandbox` would hand the proxy's settings to the command that it runs.
  if (positionals[0] === 'help' || positionals[0] === 'sandbox') return { program: 'codex', args, env };
  const given = [positionals[0], ...Object.keys(values).map((name) => `--${name}`)];
  const elsewhere = ELSEWHERE.find((word) => given.includes(word));
  if (elsewhere) throw cannotProxy(`with \`${elsewhere}\` another process makes the requests`, 'Leave that out.');
  if (values.oss) throw cannotProxy('--oss chooses its own address', 'Define that provider under [model_providers].');

  // Codex takes `-p=work` as `-p work`.
  const textOf = (value: unknown) => (typeof value === 'string' ? value.replace(/^=/, '') : '');
  const choices = {
    profile: textOf(values.profile),
    overrides: [values.config ?? []].flat().map(textOf),
    ignoresUserConfig: 'ignore-user-config' in values,
  };
  const settings = [...providersOf(choices, env)].flatMap(([key, provider]) => [
    `${key}=${JSON.stringify(route(provider))}`,
    // The built-in provider cannot be told, and gives up its WebSocket when the proxy refuses that.
    ...(key.endsWith('.base_url') ? [key.replace(/base_url$/, 'supports_websockets=false')] : []),
  ]);
  // To compress a request for its way over loopback would only cost time.
  settings.push('features.enable_request_compression=false');
  return {
    program: 'codex',
    args: [
      // The background server has the settings of whichever terminal started it, and outlives the proxy.
      ...('no-daemon' in values ? [] : ['--no-daemon']),
      ...args.slice(0, end),
      // Of two values for one setting, the later counts.
      ...settings.flatMap((setting) => ['-c', setting]),
      ...args.slice(end),
    ],
    env,
    project: resolve(cwd, textOf(values.cd)),
    hooksOffBy: [values.disable].flat().includes('hooks')
      ? '--disable hooks'
      : choices.overrides.find((each) => /^features\.hooks *= *false$/.test(each)),
  };
};
