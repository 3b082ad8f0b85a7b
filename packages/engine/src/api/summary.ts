import { existsSync } from 'node:fs';
import { describeError } from '@carryon/core';
import { loadConfig } from '../config/load.ts';
import { gatherSummary, type Summary } from '../status/summary.ts';
import type { Context } from './context.ts';

/** Unlike other calls it goes on at broken settings, so as to tell of them. */
export async function summaryOf(context: Context): Promise<Summary> {
  const { resources } = context;
  const { env, home, shields } = resources;
  const { config, problem } = loadConfig(home.configFile);
  const { harnesses, problems } = await resources.harnesses(config);
  const openStore = async () =>
    resources.hasFiles && !existsSync(home.storeFile) ? undefined : (await resources.open()).store;
  const summary = await gatherSummary({ env, config, harnesses, shields, openStore, here: await context.locate() });
  const inSettings = [...(problem ? [problem] : []), ...problems].map(describeError);
  return { ...summary, problems: [...inSettings, ...summary.problems] };
}
