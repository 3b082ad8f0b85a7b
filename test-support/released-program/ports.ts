/** Implementations of the ports of release 0.1.0, with what they required then and nothing more. */
import { readFile } from 'node:fs/promises';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as core from '@carryon/core';
import { NONE_SKIPPED } from '@carryon/core';
import type { Fallback, Transport } from '@carryon/core/client';
import { type Dispatcher, serve } from '@carryon/engine';
import type { Importer } from '@carryon/importers';
import type { Files, Keeper, KeptSecret } from '@carryon/shield/screen';

type Entry = core.IndexEntry;
type Filter = core.PostingFilter;

/** A store of somebody else's. It leaves the work to one of ours, but has only the released methods. */
export class ForwardingSpool implements core.Spool {
  constructor(private readonly inner: core.Spool) {}

  source = (path: string) => this.inner.source(path);
  append = (batch: core.Batch) => this.inner.append(batch);
  session = (id: string) => this.inner.session(id);
  sessions = (filter?: Partial<core.Place> & { idPrefix?: string; prompted?: boolean; limit?: number }) =>
    this.inner.sessions(filter);
  events = (id: string, page: core.EventPage) => this.inner.events(id, page);
  eventsAt = (addresses: core.Address[]) => this.inner.eventsAt(addresses);
  findEvents = (prefix: string, limit: number) => this.inner.findEvents(prefix, limit);
  handoff = (id: string) => this.inner.handoff(id);
  updateHandoff = (
    id: string,
    change: (present: core.Handoff | undefined) => core.Handoff,
    entryOf?: (handoff: core.Handoff) => Entry | undefined,
  ) => this.inner.updateHandoff(id, change, entryOf);
  receipts = (filter: { from?: string; to?: string; worktree?: string; limit?: number }) => this.inner.receipts(filter);
  addReceipt = (receipt: core.Baton, expected?: number) => this.inner.addReceipt(receipt, expected);
  recalls = (filter: { to?: string; limit: number }) => this.inner.recalls(filter);
  addRecall = (recall: core.Recall) => this.inner.addRecall(recall);
  run = (id: string) => this.inner.run(id);
  runs = (filter: { worktree?: string; limit: number }) => this.inner.runs(filter);
  putRun = (run: core.Run) => this.inner.putRun(run);
  worktrees = () => this.inner.worktrees();
  putWorktree = (worktree: core.Worktree) => this.inner.putWorktree(worktree);
  relink = (worktree: string, to: core.Place) => this.inner.relink(worktree, to);
  reviseEvents = (
    id: string,
    positions: number[],
    change: (present: core.StoredEvent) => { event: core.Event; entry?: Entry },
  ) => this.inner.reviseEvents(id, positions, change);
  reviseRecords = (id: string | undefined, revision: core.Revision) => this.inner.reviseRecords(id, revision);
  reviseRecalls = (change: (present: core.Recall) => core.Recall) => this.inner.reviseRecalls(change);
  bury = (tombstone: core.Tombstone) => this.inner.bury(tombstone);
  tombstones = (skip: number) => this.inner.tombstones(skip);
  purge = () => this.inner.purge();
  totals = () => this.inner.totals();
  close = () => this.inner.close();
  postings = (term: string, filter: Filter) => this.inner.postings(term, filter);
  statistics = (scope: core.Scope) => this.inner.statistics(scope);
  vectorModel = () => this.inner.vectorModel();
  setVectorModel = (model: string) => this.inner.setVectorModel(model);
  backlog = () => this.inner.backlog();
  addVectors = (batch: core.VectorBatch) => this.inner.addVectors(batch);
  vectors = (id: string, range: { after: number; through: number }) => this.inner.vectors(id, range);
  nearest = (vector: Float32Array, filter: Filter) => this.inner.nearest(vector, filter);
  unsent = (server: string, projects?: string[]) => this.inner.unsent(server, projects);
  markSent = (server: string, id: string, stamp: core.Stamp) => this.inner.markSent(server, id, stamp);
  forgetSent = (server: string) => this.inner.forgetSent(server);
  exchanged = (server: string) => this.inner.exchanged(server);
  markExchanged = (server: string, exchanged: core.Exchanged) => this.inner.markExchanged(server, exchanged);
}

export class LoneServer implements core.TeamServer {
  readonly name = 'lone';
  readonly tenant = 'shop';
  readonly member = 'dev';
  readonly history: core.TeamHistory;

  constructor(readonly store: ForwardingSpool) {
    const { session, sessions, events, eventsAt, findEvents, handoff, postings, statistics } = store;
    this.history = {
      session,
      sessions,
      events,
      eventsAt,
      findEvents,
      handoff,
      postings,
      statistics,
      nearest: async () => [],
    };
  }

  hasVectors = async () => false;
  publish = async (_: core.Publication) => {};
  withdraw = async (_: string) => false;
  sharedProjects = async () => [];
  shareProject = async (_: string, __: boolean) => {};
  close = async () => {};
}

/** Its transcript is one JSON document. */
export class DocumentReader implements core.TranscriptReader {
  readonly harness = 'mine';
  readonly suffixes = ['.mine'];
  folders = () => [];
  recognises = async (path: string) => path.endsWith('.mine');
  companions = async () => [];

  async *read(path: string, cursor: unknown): AsyncIterable<core.Chunk> {
    const { session, events }: Pick<core.Chunk, 'session' | 'events'> = JSON.parse(await readFile(path, 'utf8'));
    if (cursor !== events.length) yield { session, events, skipped: NONE_SKIPPED, bytesRead: 1, cursor: events.length };
  }
}

export class LetterEmbedder implements core.Embedder {
  readonly model = 'letters';
  embed = async (texts: string[]) =>
    texts.map((text) => Float32Array.from('aeiou', (letter) => text.split(letter).length));
}

export class EchoModel implements core.Model {
  complete = async ({ prompt }: core.ModelCall): Promise<core.ModelAnswer> => ({ model: 'echo', text: prompt });
}

export class IdleInstaller implements core.Installer {
  readonly folder = 'plugin';
  readonly paths = [];
  installed = (): core.InstalledPlugin => ({ command: ['carryon'], version: '0.1.0' });
  neighbours = () => [];
  planInstall = (): core.InstallPlan => ({ changes: [{ action: 'add', path: 'plugin' }], apply() {} });
  planUninstall = (): core.InstallPlan => ({ changes: [], apply() {} });
  switchedOff = () => undefined;
}

export class EmptyImporter implements Importer {
  readonly name = 'nothing';
  readonly signs = ['nothing.db'];
  roots = () => [];
  read = () => [];
}

export class ListKeeper implements Keeper {
  #kept: readonly KeptSecret[] = [];
  list = () => this.#kept;
  get = (placeholder: string) => this.#kept.find((secret) => secret.placeholder === placeholder)?.value;

  add(secrets: readonly KeptSecret[]): void {
    this.#kept = [...this.#kept, ...secrets.map(({ placeholder, ruleId, value }) => ({ placeholder, ruleId, value }))];
  }
}

export class NoFiles implements Files {
  isIgnored = () => false;
  target = (path: string) => path;
  holds = () => false;
}

export class NoFallback implements Fallback {
  update() {}
  unshared = () => [];
  screen = () => [];
}

interface Pipes {
  input: PassThrough;
  output: AsyncIterator<string>;
}

/** Reaches an engine in this process. */
export class PipeTransport implements Transport<Pipes> {
  constructor(private readonly connect: (hello: core.Hello) => Pick<Dispatcher, 'dispatch'>) {}

  async open(): Promise<Pipes> {
    const [input, output] = [new PassThrough(), new PassThrough({ encoding: 'utf8' })];
    void serve(input, output, this.connect);
    return { input, output: output[Symbol.asyncIterator]() };
  }

  send = async ({ input }: Pipes, text: string) => void input.write(text);
  read = async ({ output }: Pipes): Promise<string | undefined> => (await output.next()).value;
  close = async ({ input }: Pipes) => void input.end();
  sleep = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal });
}
