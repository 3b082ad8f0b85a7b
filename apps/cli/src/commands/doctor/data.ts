import { existsSync, statSync } from 'node:fs';
import type { Place, TranscriptReader } from '@carryon/core';
import { findHome, findTranscripts, type Services, type TranscriptFile, teamStatus } from '@carryon/engine/internal';
import { backfill, describeIngest } from '../../backfill.ts';
import { featuresOff } from '../../features.ts';
import { addedHarnesses, allHarnesses, installersOf } from '../../harnesses.ts';
import { count, localTime } from '../../output.ts';
import { describeRecovery, recoverStore, storeProblems } from '../../recovery.ts';
import { soundConfig, withServices } from '../../services.ts';
import { transcriptsFrom } from '../../transcripts.ts';
import { type Check, failure, failureOf, ok, warning } from './check.ts';

/** A session is captured as each turn ends, and few turns take longer than this. */
const LONGEST_TURN_MS = 3_600_000;

export const config: Check = {
  id: 'config',
  title: 'Config',
  async run() {
    const settings = soundConfig();
    const [unloaded] = (await addedHarnesses(settings)).problems;
    if (unloaded) return failureOf(unloaded);
    const { configFile } = findHome(process.env);
    const off = featuresOff(settings);
    const source = existsSync(configFile) ? configFile : 'The defaults';
    return ok(off.length > 0 ? `${source}; left off: ${off.join(', ')}` : source);
  },
};

export const store: Check = {
  id: 'store',
  title: 'Store',
  needs: ['addon', 'config'],
  async run() {
    const { storeFile } = findHome(process.env);
    const [problem] = await storeProblems();
    if (problem) {
      const remedy = 'It can be set aside, and a new one filled from what is left of it and from your transcripts.';
      return failure(`${storeFile} is damaged: ${problem}`, remedy, async () => describeRecovery(await recoverStore()));
    }
    const { sessions, events } = await withServices(({ archive }) => archive.store.totals());
    return ok(`${storeFile} is sound, with ${count(sessions, 'session')} and ${count(events, 'event')}`);
  },
};

export function archiveChecks(here: Place): Check[] {
  const check = (id: string, title: string, run: (services: Services, here: Place) => ReturnType<Check['run']>) => ({
    id,
    title,
    needs: ['store'],
    run: () => withServices((services) => run(services, here)),
  });
  return [
    check('mode', 'Mod or fallback', mode),
    check('capture', 'Last capture', capture),
    check('team', 'Team', team),
  ];
}

async function mode({ archive, config }: Services) {
  const runs = await archive.store.runs({ limit: 100 });
  const usual: string[] = [];
  for (const { name, title, declarations, fallbackRemedy } of await allHarnesses(config)) {
    const last = runs.find(({ harness }) => harness === name);
    if (!last || !fallbackRemedy) continue;
    const fallback = declarations.slice(1).find((each) => each.mode === last.mode);
    const gaps = fallback?.unmasked ? `, which cannot mask ${fallback.unmasked.join(', ')}` : '';
    if (fallback) return warning(`${title}'s last session ran on the fallback ${last.mode}${gaps}.`, fallbackRemedy);
    usual.push(`${title}'s last session ran on the ${last.mode}`);
  }
  return usual.length > 0 ? ok(usual.join('; ')) : undefined;
}

/** Finds capture that has stopped unnoticed: sessions that should have been saved, and went on after the last one was. */
async function capture(services: Services, here: Place) {
  const { archive } = services;
  const { lastCaptureAt } = await archive.store.totals();
  const since = lastCaptureAt ? Date.parse(lastCaptureAt) : statSync(findHome(process.env).storeFile).birthtimeMs;
  const missed: TranscriptFile[] = [];
  for (const harness of await allHarnesses(services.config)) {
    const [forUser, forProject] = (await installersOf(harness, here.worktree)).map((installer) =>
      installer.installed(),
    );
    if (!forUser && !forProject) continue;
    const reader = await harness.reader(process.env);
    const files = await findTranscripts([reader], []);
    const later = files.filter(({ modifiedAt }) => modifiedAt > since + LONGEST_TURN_MS);
    const isCovered = async (place: Place) =>
      (forUser !== undefined || place.worktree === here.worktree) && !(await archive.excludes(place));
    for (const file of await transcriptsFrom([reader], later, isCovered))
      if (await hasUnread(services, reader, file)) missed.push(file);
  }
  const last = lastCaptureAt ? localTime(lastCaptureAt) : 'None yet';
  if (missed.length === 0) return ok(last);
  return warning(
    `${last}, but ${count(missed.length, 'transcript')} changed well after that.`,
    'Run `carryon ingest` to catch up. `carryon logs --errors` may say why capture stopped.',
    () => withServices(async (fresh) => describeIngest(await backfill(fresh, missed))),
  );
}

async function hasUnread({ archive }: Services, reader: TranscriptReader, { path }: TranscriptFile): Promise<boolean> {
  const source = await archive.store.source(path);
  for await (const { events } of reader.read(path, source?.cursor)) if (events.length > 0) return true;
  return false;
}

async function team(services: Services, here: Place) {
  const status = await teamStatus(services, here);
  if (!status) return undefined;
  const { server, waiting, problem } = status;
  if (!server) return failure(problem?.text ?? '', 'Until the server can be used, changes wait on this machine.');
  return waiting > 0
    ? warning(`Changes to ${count(waiting, 'session')} have not been sent.`, 'Run `carryon team sync`.')
    : ok(`${server.tenant}, as ${server.name}`);
}
