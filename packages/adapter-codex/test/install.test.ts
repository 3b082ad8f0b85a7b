import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, it } from 'vitest';
import { writePluginFiles } from '../plugin-files.ts';
import { codexInstaller } from '../src/install/index.ts';
import { Home } from './rollouts.ts';

const CONFIG = '# Mine\nmodel = "gpt-5.5"\n\n[mcp_servers.db]\ncommand = "db" # local\n';
const HOOKS =
  '{\n    "hooks": {\n        "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }]\n    }\n}\n';
const TRUST = '\n[hooks.state."x:stop:0:0"]\ntrusted_hash = "sha256:1"\n';

function setUp(files = {}) {
  const home = new Home();
  const source = join(home.root, 'plugin');
  writePluginFiles(source);
  const write = (name, text) => home.write(join(home.codexHome, name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  const installer = codexInstaller({ env: home.env, command: ['node', 'carryon.js'], source });
  return { home, installer, write, read: (name) => readFileSync(join(home.codexHome, name), 'utf8') };
}

it.each([
  ['as they are', (text) => text],
  ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['with a BOM', (text) => `\uFEFF${text}`],
  ['with no last line break', (text) => text.trimEnd()],
  ['with blank lines at the end', (text) => `${text}\n\n`],
  ['empty', () => ''],
])('merges into files saved %s, and restores them byte for byte', (_, saved) => {
  const files = { 'config.toml': saved(CONFIG), 'hooks.json': saved(HOOKS) };
  const { home, installer, read } = setUp(files);
  installer.planInstall().apply();
  expect(parse(read('config.toml').trim()).mcp_servers.carryon.args).toEqual(['mcp']);
  // Last, as the trust in the user's own hooks goes by their places.
  expect(JSON.parse(read('hooks.json')).hooks.Stop.at(-1).hooks[0].command).toContain('hook.sh');
  expect(installer.planInstall().changes).toEqual([]);

  installer.planUninstall().apply();
  expect(Object.fromEntries(readdirSync(home.codexHome).map((name) => [name, read(name)]))).toEqual(files);
});

it('leaves nothing where there was nothing', () => {
  const { home, installer } = setUp();
  installer.planInstall().apply();
  installer.planUninstall().apply();
  expect(existsSync(home.codexHome)).toBe(false);
});

it('keeps what Codex has saved since, but for its settings of our server', () => {
  const { installer, read, write } = setUp({ 'config.toml': CONFIG });
  installer.planInstall().apply();
  write(
    'config.toml',
    `${read('config.toml')}\n[mcp_servers.carryon.tools.record]\napproval_mode = "approve"\n${TRUST}`,
  );
  installer.planUninstall().apply();
  expect(read('config.toml')).toBe(CONFIG + TRUST);
});

it("leaves a server of the user's that has our name", () => {
  const own = '[mcp_servers.carryon]\ncommand = "carryon"\nargs = ["mcp", "--all"]\n';
  const { installer, read } = setUp({ 'config.toml': own });
  installer.planInstall().apply();
  installer.planUninstall().apply();
  expect(read('config.toml')).toBe(own);
});

it.each(['key = "made-up-value\n', 'mcp_servers = { db = { command = "made-up-value" } }\n'])(
  'names the file that it cannot edit, and quotes none of it: %j',
  (text) => {
    const { installer } = setUp({ 'config.toml': text });
    expect(() => installer.planInstall()).toThrow(/^(?!.*made-up-value).*config\.toml, cannot be .* at line \d/s);
  },
);

it('says which hooks are not trusted, or that all are off', () => {
  const { home, installer, write } = setUp({ 'hooks.json': HOOKS });
  installer.planInstall().apply();
  const trusting = (place) => `[hooks.state.'${join(home.codexHome, 'hooks.json')}:${place}']\ntrusted_hash = "1"\n`;
  write('config.toml', trusting('session_start:0:0') + trusting('stop:0:0'));
  expect(installer.switchedOff('').message).toMatch(/^(?!.*SessionStart).* Stop,/);
  write('config.toml', '[features]\nhooks = false\n');
  expect(installer.switchedOff('').message).toContain('turned off in');
});
