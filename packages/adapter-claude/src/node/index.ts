export { HOOKS, MOD } from '../declarations.ts';
export { claudeConfigDir } from './config-dir.ts';
export { answerHook } from './hook.ts';
export { claudePluginDir, type InstallOptions, installedPlugin, installPlugin, uninstallPlugin } from './install.ts';
export { claudeModel } from './model.ts';
export { hasStatusLine, readStatusInput, removeStatusLine, setUpStatusLine } from './status-line.ts';
export { claudeReader } from './transcript/reader.ts';
