import {
  type Config,
  configSchema,
  findHome,
  getSetting,
  listSettings,
  loadConfig,
  writeSetting,
} from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { print, remark, report, table } from '../output.ts';

const configFile = () => findHome(process.env).configFile;
const shown = (value: unknown) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

function load(): Config {
  const { config, problem } = loadConfig(configFile());
  if (problem) throw problem;
  return config;
}

function write(key: string, typed: string | undefined, json: boolean | undefined): void {
  const value = writeSetting(configFile(), key, typed);
  report(json, { key, value }, () => `${key} is ${value === undefined ? 'not set' : shown(value)}.`);
  const { problem } = loadConfig(configFile());
  if (problem) remark(`No setting takes effect until this is mended: ${problem.message}`);
}

const list = new Command('list')
  .description('List every setting with its value')
  .option('--json', 'print JSON')
  .action(({ json }) => {
    const settings = listSettings(load());
    const rows = settings.map(({ key, value, description = '' }) => [key, shown(value), description]);
    report(json, { path: configFile(), settings }, () => `${table(rows)}\n\nThe file is ${configFile()}`);
  });

const get = new Command('get')
  .description("Print one setting's value")
  .argument('<key>', 'such as handoff.retentionHours')
  .option('--json', 'print JSON')
  .action((key, { json }) => {
    const value = getSetting(load(), key);
    report(json, { key, value }, () => shown(value));
  });

const set = new Command('set')
  .description('Change one setting, keeping the rest of the file and its comments')
  .argument('<key>', 'such as handoff.retentionHours')
  .argument('<value>', 'text as it is; numbers, true, false and lists as in JSON')
  .option('--json', 'print JSON')
  .action((key, value, { json }) => write(key, value, json));

const unset = new Command('unset')
  .description('Put one setting back to its default')
  .argument('<key>')
  .option('--json', 'print JSON')
  .action((key, { json }) => write(key, undefined, json));

const schema = new Command('schema')
  .description('Print the JSON Schema of the config file')
  .option('--json', 'it is JSON either way')
  .action(() => print(JSON.stringify(configSchema(), null, 2)));

export const config = new Command('config').description('Read and change settings');
for (const command of [list, get, set, unset, schema]) config.addCommand(command);
