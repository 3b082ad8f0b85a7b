import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError, describeError } from '@carryon/core';
import { importArchive } from '@carryon/memory';
import { readWhen } from '@carryon/memory/internal';
import type { ImportItem } from '@carryon/memory/knowledge';
import {
  findTranscripts,
  type IngestReport,
  ingestFiles,
  stampOfFile,
  type TranscriptFile,
} from '../archive/ingest.ts';
import { findSession } from '../archive/sessions.ts';
import type { ImportReport } from '../features/knowledge/import/import.ts';
import type { Services } from '../services/services.ts';
import { linesOf, MOST_MESSAGE_BYTES, tooLarge } from '../system/input.ts';
import type { Backup } from '../upkeep/backup.ts';
import type { Recovery } from '../upkeep/recovery.ts';
import type { Restored } from '../upkeep/restore.ts';
import { checkOptions } from './checks.ts';
import type { Context } from './context.ts';

/** Polling sees folders that do not exist yet, and changes on network file systems. A watcher would miss both. */
const POLL_MS = 2000;

export type Progress = (done: number, total: number) => void;

export interface IngestRequest {
  /** Transcripts, or folders of them. By default, all that the harnesses keep. */
  paths?: string[];
  /** These very files instead, as a plan or a check has listed them. */
  files?: TranscriptFile[];
  /** Only the session whose id starts so. */
  session?: string;
  /** Only transcripts changed since a date (`2026-03-01`) or within a span (`7d`). */
  since?: string;
  /** In bytes. */
  onProgress?: Progress;
}

export interface ToolImport {
  /** For this project's entries and plans. Other projects' are always personal. */
  scope?: 'personal' | 'team';
  /** The folders of the projects that the tool knows only by a name. */
  map?: Map<string, string>;
  dryRun?: boolean;
}

export class DataApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Reads what is new in transcripts into the archive. One that cannot be read is among the report's `problems`. */
  ingest(request: IngestRequest = {}): Promise<IngestReport> {
    checkOptions(request, 'paths files session since onProgress');
    return this.context.changing(async (services) => {
      const report = await read(services, await this.#find(services, request), request);
      // A session that is in no transcript is a mistake, unless it is stored already.
      if (request.session && report.events === 0) await findSession(services, request.session);
      return report;
    });
  }

  /** Does so again whenever one changes, until `signal` aborts. `onRead` is given the first report, and each with news. It looks every `intervalMs`. */
  async watch(
    request: IngestRequest & { signal: AbortSignal; intervalMs?: number; onRead(report: IngestReport): void },
  ): Promise<void> {
    const { session, intervalMs = POLL_MS, onRead } = request;
    const signal = AbortSignal.any([request.signal, this.context.resources.closing]);
    const services = await this.context.services();
    let files = await this.#find(services, request);
    onRead(await read(services, files, request));
    await this.context.send(services);

    let lastFault = '';
    const warn = (fault: string, isFailure?: boolean) => {
      if (fault !== lastFault) this.context.warn(fault, isFailure);
      lastFault = fault;
    };
    while (await sleep(intervalMs, true, { signal }).catch(() => false)) {
      try {
        const seen = new Set(files.map(stampOfFile));
        const present = await this.#find(services, request);
        const changed = present.filter((file) => !seen.has(stampOfFile(file)));
        const report = await read(services, changed, { session });
        files = present;
        if (report.events + report.problems.length > 0) onRead(report);
        if (report.events > 0) await this.context.send(services, undefined, warn);
      } catch (error) {
        if (CarryonError.is(error) && error.code === 'store-replaced') throw error;
        // A locked store or an unmounted folder passes, and nothing is lost by waiting.
        warn(describeError(error));
      }
    }
  }

  /** Reads what `history.export` wrote. `refused` counts the sessions that are forgotten or excluded here. */
  import(input: AsyncIterable<Buffer>): Promise<{ sessions: number; events: number; refused: number }> {
    return this.context.changing(({ archive }) => importArchive(archive, wholeLines(input)));
  }

  /** Stores what one of `@carryon/importers` has read of another `tool`. What is there already is skipped. */
  importItems(tool: string, items: Iterable<ImportItem>, options: ToolImport = {}): Promise<ImportReport> {
    checkOptions(options, 'scope map dryRun');
    const { scope = 'personal', map = new Map(), dryRun = false } = options;
    return this.context.changing(async (services) => {
      const { importItems } = await import('../features/knowledge/import/import.ts');
      return importItems(services, items, { tool, here: await this.context.placeIn(services), scope, map, dryRun });
    });
  }

  /** Embeds what has no vector yet. If it is cut short, the next call goes on from there. Progress is in events. */
  reindex(onProgress?: Progress): Promise<{ model: string; vectors: number }> {
    return this.context.changing(async (services) => {
      const { embedEverything } = await import('../semantic/embedding.ts');
      const place = await this.context.placeIn(services);
      return embedEverything(services, place, { onProgress, warn: (text) => this.context.warn(text) });
    });
  }

  /** Writes all that cannot be made again to a new folder, whole or not at all. Sessions may go on meanwhile. */
  async backup(folder: string, options: { vault?: boolean } = {}): Promise<Backup> {
    checkOptions(options, 'vault');
    const { vault = true } = options;
    const { home, files } = this.context.resources;
    return (await import('../upkeep/backup.ts')).writeBackup(home, files, resolve(this.context.cwd, folder), { vault });
  }

  /** Adds what a backup has and this machine lacks. Nothing is overwritten, and nothing forgotten comes back. */
  async restore(folder: string): Promise<Restored> {
    const { home, files } = this.context.resources;
    const { restoreBackup } = await import('../upkeep/restore.ts');
    return restoreBackup(home, files, resolve(this.context.cwd, folder), (storeFile, use) =>
      this.context.withStore({ storeFile }, use),
    );
  }

  /** What `recover` would mend. It reads the whole store, and changes nothing. */
  async problems(): Promise<string[]> {
    const { home, files } = this.context.resources;
    return (await import('../upkeep/recovery.ts')).storeProblems(home, files);
  }

  /** Sets a damaged store aside, and fills a new one from it and from the transcripts. Sessions may go on meanwhile. */
  async recover(onProgress?: Progress): Promise<Recovery> {
    const { resources } = this.context;
    const { recoverStore } = await import('../upkeep/recovery.ts');
    return recoverStore(resources.home, resources.files, {
      withStore: (storeFile, use) => resources.withStore({ storeFile }, ({ services }) => use(services)),
      ingest: (services, files) => read(services, files, { onProgress }),
    });
  }

  async #find(services: Services, { files, paths = [], since }: IngestRequest): Promise<TranscriptFile[]> {
    if (files) return files;
    const from = since === undefined ? undefined : (await readWhen(since, services.now())).from;
    const found = await findTranscripts(
      await services.loadReaders(),
      paths.map((path) => this.context.path(path)),
    );
    return found.filter(({ modifiedAt }) => !from || modifiedAt >= from.getTime());
  }
}

function read(services: Services, files: TranscriptFile[], { session, onProgress }: IngestRequest) {
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  onProgress?.(0, total);
  return ingestFiles(services, files, { session, onProgress: (bytes) => onProgress?.(bytes, total) });
}

async function* wholeLines(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let number = 0;
  for await (const { text, isTooLong } of linesOf(input)) {
    number++;
    if (isTooLong) throw tooLarge(`Line ${number}`, MOST_MESSAGE_BYTES, 'Give a file that `carryon export` wrote.');
    yield text;
  }
}
