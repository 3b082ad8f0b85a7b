export { claudeConfigDir } from './config-dir.ts';
export { answerHook } from './hook.ts';
export { claudePluginDir, type InstallOptions, installedPlugin, installPlugin, uninstallPlugin } from './install.ts';
export { claudeReader } from './transcript/reader.ts';
