import { claudeHarness } from '@carryon/adapter-claude';
import { sqliteFiles } from '@carryon/backend-sqlite';
import { createCarryon } from '@carryon/engine';

/** For the home that this process's environment names. Neither call leaves a store open. */
const data = () => createCarryon({ store: sqliteFiles, harnesses: [claudeHarness()] }).data;

export const storeProblems = () => data().problems();
export const recoverStore = () => data().recover();
