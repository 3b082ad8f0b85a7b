import { claudeHarness } from '@carryon/adapter-claude';
import { ompHarness } from '@carryon/adapter-omp';
import { sqliteFiles } from '@carryon/backend-sqlite';
import { createCarryon } from '@carryon/engine';

/** For the home that this process's environment names. Neither call leaves a store open. */
const data = () => createCarryon({ store: sqliteFiles, harnesses: [claudeHarness(), ompHarness()] }).data;

export const storeProblems = () => data().problems();
export const recoverStore = () => data().recover();
