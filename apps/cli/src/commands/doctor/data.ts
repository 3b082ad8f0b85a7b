import { accessSync, constants, existsSync } from 'node:fs';
import { describeError } from '@carryon/core';
import type { Recovery } from '@carryon/engine';
import { backfill, describeIngest } from '../../backfill.ts';
import { carryon } from '../../carryon.ts';
import { blockedHome } from '../../faults.ts';
import { count, localTime } from '../../output.ts';
import { withReadingBar } from '../../progress.ts';
import { type Check, failure, failureOf, ok, warning } from './check.ts';

const { configFile, dataDir, storeFile } = carryon.home;
const openStore = async () => (await carryon.history.archive()).store;

export const home: Check = {
  id: 'home',
  title: 'Data folder',
  async run() {
    const blocked = blockedHome();
    return blocked && failureOf(blocked);
  },
};

export const config: Check = {
  id: 'config',
  title: 'Config',
  async run() {
    const off = await carryon.settings.switchedOff();
    const [unloaded] = (await carryon.harnesses.list()).problems;
    if (unloaded) return failureOf(unloaded);
    const source = existsSync(configFile) ? configFile : 'The defaults';
    return ok(off.length > 0 ? `${source}; turned off: ${off.join(', ')}` : source);
  },
};

export const folder: Check = {
  id: 'folder',
  title: 'Data folder',
  async run() {
    const sandbox = await carryon.sandbox();
    if (sandbox) {
      const remedy =
        'Commands that only read work here, and the agent writes through its tools. For `--fix`, use your own terminal.';
      return warning(sandbox.message, remedy);
    }
    try {
      for (const path of [dataDir, storeFile].filter(existsSync)) accessSync(path, constants.W_OK);
      return undefined;
    } catch (error) {
      return failure(`Nothing can be saved: ${describeError(error)}.`, 'Make it writable for this user.');
    }
  },
};

export const store: Check = {
  id: 'store',
  title: 'Archive',
  needs: ['addon', 'home', 'config'],
  async run() {
    const [problem] = await carryon.data.problems();
    if (problem) {
      const remedy = 'It can be set aside, and a new one filled from what is left of it and from your transcripts.';
      const fix = async () => describeRecovery(await withReadingBar(carryon.data.recover));
      return failure(`${storeFile} is damaged: ${problem}`, remedy, fix);
    }
    const { sessions, events } = await (await openStore()).totals();
    return ok(`${storeFile} is sound, with ${count(sessions, 'session')} and ${count(events, 'event')}`);
  },
};

export const archiveChecks: Check[] = [
  { id: 'mode', title: 'Plugin mode', needs: ['store'], run: mode },
  { id: 'capture', title: 'Last saved', needs: ['store'], run: capture },
  { id: 'team', title: 'Team', needs: ['store'], run: team },
];

async function mode() {
  const runs = await (await openStore()).runs({ limit: 100 });
  const usual: string[] = [];
  for (const { name, title, declarations, fallbackRemedy } of (await carryon.harnesses.list()).harnesses) {
    const last = runs.find(({ harness }) => harness === name);
    if (!last || !fallbackRemedy) continue;
    const fallback = declarations.slice(1).find((each) => each.mode === last.mode);
    const gaps = fallback?.unmasked ? `, which cannot mask ${fallback.unmasked.join(', ')}` : '';
    if (fallback) return warning(`${title}'s last session ran on the fallback ${last.mode}${gaps}.`, fallbackRemedy);
    usual.push(`${title}'s last session had the whole plugin`);
  }
  return usual.length > 0 ? ok(usual.join('; ')) : undefined;
}

async function capture() {
  const { lastCaptureAt } = await (await openStore()).totals();
  const missed = await carryon.harnesses.missedTranscripts();
  const last = lastCaptureAt ? localTime(lastCaptureAt) : 'None yet';
  if (missed.length === 0) return ok(last);
  return warning(
    `${last}, but ${count(missed.length, 'transcript')} changed well after that.`,
    'Run `carryon ingest` to catch up. `carryon logs --errors` may say why sessions were not saved.',
    async () => describeIngest(await backfill({ files: missed })),
  );
}

async function team() {
  const status = await carryon.team.status();
  if (!status) return undefined;
  const { server, waiting, problem } = status;
  if (!server) return failure(problem?.text ?? '', 'Until the server can be used, changes wait on this machine.');
  return waiting > 0
    ? warning(`Changes to ${count(waiting, 'session')} have not been sent.`, 'Run `carryon team sync`.')
    : ok(`${server.tenant}, as ${server.name}`);
}

function describeRecovery({ setAside, salvaged, reread, incomplete, problems }: Recovery): string {
  if (setAside.length === 0) return 'The store is sound.';
  return [
    `Recovered ${count(salvaged, 'event')} from the damaged store, and ${reread.toLocaleString('en')} from transcripts.`,
    incomplete.length > 0 && `Events were lost from ${count(incomplete.length, 'session')}, such as ${incomplete[0]}.`,
    ...problems,
    `The damaged store is kept at ${setAside.join(' and ')}. \`carryon forget\` does not reach it, so delete it when you no longer need it.`,
  ]
    .filter(Boolean)
    .join(' ');
}
