export { type JsonEntry, JsonFile, type JsonPlace, saveSettings } from './install/json-file.ts';
export { type InstallStep, notOurs, type Plugin, pluginInstaller } from './install/plugin.ts';
export { filesIn, installRecord } from './install/plugin-folder.ts';
export { shellCommand } from './install/shell.ts';
export { type CliOutput, cliModel, type ModelCli } from './model.ts';
export { type DatabaseFormat, databaseSource, type SessionDatabase } from './sources/database.ts';
export { stableId } from './sources/ids.ts';
export { type JsonlFile, type JsonlFormat, jsonlSource, type Translation, type Translator } from './sources/jsonl.ts';
export { linesIn } from './sources/text-file.ts';
