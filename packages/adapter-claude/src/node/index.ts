export { HOOKS, MOD } from '../declarations.ts';
export { claudeConfigDir } from './config-dir.ts';
export { answerHook } from './hook.ts';
export { type ClaudeInstallerOptions, claudeInstaller } from './install.ts';
export { claudeModel } from './model.ts';
export { readStatusInput, removeStatusLine, setUpStatusLine } from './status-line.ts';
export { claudeReader } from './transcript/reader.ts';
