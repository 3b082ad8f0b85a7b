import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError, describeError } from '@carryon/core';
import { findSession, findTranscripts, ingestFiles, type TranscriptFile } from '@carryon/engine/internal';
import { readWhen } from '@carryon/memory/internal';
import { Command } from '@commander-js/extra-typings';
import { backfill, describeIngest, reportProblems } from '../backfill.ts';
import { remark, report } from '../output.ts';
import { send } from '../servers.ts';
import { withServices } from '../services.ts';

/** Polling sees folders that do not exist yet, and changes on network file systems. A watcher would miss both. */
const POLL_MS = 2000;

const stamp = ({ path, bytes, modifiedAt }: TranscriptFile) => `${bytes} ${modifiedAt} ${path}`;

export const ingest = new Command('ingest')
  .description('Read transcripts into the archive')
  .argument('[path...]', 'transcripts, or folders of them (default: all that are found)')
  .option('--session <id>', 'only this session')
  .option('--since <when>', 'only transcripts changed since a date (2026-03-01) or within a span (7d)')
  .option('--watch', 'keep reading as they change, until interrupted')
  .option('--json', 'print JSON')
  .action((paths, { session, since, watch, json }) =>
    withServices(async (services) => {
      const from = since === undefined ? undefined : (await readWhen(since, new Date())).from;
      const find = async () =>
        (await findTranscripts(services.readers, paths)).filter(
          ({ modifiedAt }) => !from || modifiedAt >= from.getTime(),
        );
      const files = await find();
      const result = await backfill(services, files, session);
      reportProblems(result);
      if (session && !watch && result.events === 0) await findSession(services, session);
      report(json, result, () => describeIngest(result));
      await send(services);
      if (!watch) {
        if (result.problems.length > 0) process.exitCode = 1;
        return;
      }

      remark('Watching for changes. Press Ctrl-C to stop.');
      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      let seen = new Set(files.map(stamp));
      let lastFault = '';
      const tell = (fault: string) => {
        if (fault !== lastFault) remark(fault);
        lastFault = fault;
      };
      while (await sleep(POLL_MS, true, { signal: stop.signal }).catch(() => false)) {
        try {
          const present = await find();
          const update = await ingestFiles(
            services,
            present.filter((file) => !seen.has(stamp(file))),
            { session },
          );
          seen = new Set(present.map(stamp));
          reportProblems(update);
          if (update.events > 0) report(json, update, () => describeIngest(update));
          if (update.events > 0) await send(services, undefined, tell);
        } catch (error) {
          if (CarryonError.is(error) && error.code === 'store-replaced') throw error;
          // A locked store or an unmounted folder passes, and nothing is lost by waiting.
          tell(`carryon: ${describeError(error)}`);
        }
      }
    }),
  );
