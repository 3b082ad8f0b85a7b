import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { print, report, table } from '../output.ts';

const { configFile } = carryon.home;
const shown = (value: unknown) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

async function write(key: string, typed: string | undefined, json: boolean | undefined): Promise<void> {
  const value = await carryon.settings.set(key, typed);
  report(json, { key, value }, () => `${key} is ${value === undefined ? 'not set' : shown(value)}.`);
}

const list = new Command('list')
  .description('List every setting with its value')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const settings = await carryon.settings.list();
    const rows = settings.map(({ key, value, description = '' }) => [key, shown(value), description]);
    report(json, { path: configFile, settings }, () => `${table(rows)}\n\nThe file is ${configFile}`);
  });

const get = new Command('get')
  .description("Print one setting's value")
  .argument('<key>', "the setting's name, such as handoff.retentionHours")
  .option('--json', 'print JSON')
  .action(async (key, { json }) => {
    const value = await carryon.settings.get(key);
    report(json, { key, value }, () => shown(value));
  });

const set = new Command('set')
  .description('Change one setting, keeping the rest of the file and its comments')
  .argument('<key>', "the setting's name, such as handoff.retentionHours")
  .argument('<value>', 'the new value: plain text, or a number, true, false or a list as JSON writes them')
  .option('--json', 'print JSON')
  .action((key, value, { json }) => write(key, value, json));

const unset = new Command('unset')
  .description('Put one setting back to its default')
  .argument('<key>', "the setting's name")
  .option('--json', 'print JSON')
  .action((key, { json }) => write(key, undefined, json));

const schema = new Command('schema')
  .description('Print the JSON Schema of the config file')
  .option('--json', 'changes nothing, as the schema is always JSON')
  .action(async () => print(JSON.stringify(await carryon.settings.schema(), null, 2)));

export const config = new Command('config').description('Read and change settings');
for (const command of [list, get, set, unset, schema]) config.addCommand(command);
