// @ts-check
/**
 * Attaches carryon to Quill, a made-up harness that runs a command for each event and keeps its sessions in SQLite.
 *
 *     carryon config set harnesses '["/path/to/examples/quill-harness/harness.js"]'
 *     carryon install quill
 */
import { existsSync } from 'node:fs';
import { defineHarness } from '@carryon/adapter-kit';
import { DECLARATION, quillFolder } from './facts.js';

export default defineHarness({
  name: 'quill',
  title: 'Quill',
  declarations: [DECLARATION],
  settingFiles: ['.quill/env'],
  isPresent: (env) => existsSync(quillFolder(env)),
  currentSession: (env) => env.QUILL_SESSION,
  reader: async (env) => (await import('./sessions.js')).quillReader(env),
  installer: async (options) => (await import('./install.js')).quillInstaller(options),
  hooks: async () => (await import('./hooks.js')).hooks,
});
