export { HOOKS, MOD } from '../declarations.ts';
export { claudeConfigDir } from './config-dir.ts';
export { type ClaudeInstallerOptions, claudeInstaller } from './install.ts';
export { claudeModel } from './model.ts';
export { claudeReader } from './transcript/reader.ts';
