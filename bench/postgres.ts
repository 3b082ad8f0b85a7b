import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectToTeam } from '@carryon/backend-postgres';
import { openSqliteStore } from '@carryon/backend-sqlite';
import type { Store } from '@carryon/core';
import { Archive, search } from '@carryon/memory';
import { drain, joined } from '@carryon/memory/internal/team';
import { lacks, Postgres, query } from '../test-support/postgres.ts';
import { writeCorpus } from './corpus.ts';
import { type Figure, median } from './figure.ts';
import { CLI, measureNode } from './process.ts';
import { generatedSession, SESSION_EVENTS, wordSource } from './words.ts';

const TENANTS = Number(process.env.BENCH_TENANTS ?? 100);
const TENANT_EVENTS = 10_000;
const CLIENTS = 20;
const QUERIES = 15;
const ROUNDS = 7;
const CORPUS_BYTES = 100e6;
/** Linux counts a process's time in hundredths of a second. */
const TICKS = 100;

const range = (length: number) => Array.from({ length }, (_, index) => index);

const archiveOver = (store: Store) =>
  new Archive({
    store,
    maskFor: () => (value) => value,
    placeOf: async () => ({ project: 'bench', worktree: '/bench' }),
  });

/** The CPU time of all of a server's processes, living and ended. */
function serverSeconds(server: Postgres): number {
  const { pid } = server;
  const ticksOf = (id: number | string) => {
    const fields = readFileSync(`/proc/${id}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
    return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
  };
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  try {
    return [...children, pid].reduce((sum: number, id) => sum + ticksOf(id), 0) / TICKS;
  } catch {
    // One has just ended, and its time has moved to its parent's count.
    return serverSeconds(server);
  }
}

/** Seconds: of CPU in this process and the server together, and on the clock. */
async function cost(server: Postgres, work: () => Promise<unknown>) {
  const before = serverSeconds(server);
  const own = process.cpuUsage();
  const start = performance.now();
  await work();
  const { user, system } = process.cpuUsage(own);
  return { cpu: (user + system) / 1e6 + serverSeconds(server) - before, wall: (performance.now() - start) / 1000 };
}
type Cost = Awaited<ReturnType<typeof cost>>;

function ratios(name: string, pairs: [Cost, Cost][], unit: string, target: string): Figure[] {
  return (['cpu', 'wall'] as const).map((clock) => ({
    name: `${name}, ${clock === 'cpu' ? 'CPU time of clients and server' : 'elapsed time'}`,
    value: median(pairs.map(([measured, baseline]) => measured[clock] / baseline[clock])),
    unit,
    target,
  }));
}

async function databaseBytes(url: string): Promise<number> {
  const [row] = await query(
    url,
    "select sum(pg_total_relation_size(oid)) as bytes from pg_class where relnamespace = 'carryon'::regnamespace and relkind = 'r'",
  );
  return Number(row?.bytes);
}

/** A million events over 100 tenants, and beside it a database in which all tenants but the first have a tenth of that. */
async function atScale(server: Postgres): Promise<Figure[]> {
  const members = Object.fromEntries(range(TENANTS).map((tenant) => [`tenant${tenant}`, [`member${tenant}`]]));
  const large = await server.createTeams(members);
  const small = await server.createTeams(members);
  const logIn = (urls: Record<string, string>, tenant: number) =>
    connectToTeam(urls[`member${tenant}`] ?? '', { env: {} });
  const openFile = (name: number | string) => openSqliteStore(join(server.folder, 'clients', `${name}.db`));
  const source = wordSource();

  // Ingest on SQLite is the first step of ingest on a server, whose spool it is. The second is the drain.
  const ingests: [Cost, Cost][] = [];
  for (let first = 0; first < TENANTS; first += CLIENTS) {
    const clients = await Promise.all(
      range(CLIENTS).map(async (index) => {
        const tenant = first + index;
        const spool = await openFile(first + index);
        const sessions = range(TENANT_EVENTS / SESSION_EVENTS).map((number) => generatedSession(number, source));
        return { tenant, spool, sessions, archive: archiveOver(spool) };
      }),
    );
    const send = (urls: Record<string, string>, key: string, projectsOf: (tenant: number) => string[] | undefined) =>
      Promise.all(
        clients.map(async (client) => {
          const team = await logIn(urls, client.tenant);
          await drain({ ...client, key, projects: projectsOf(client.tenant) }, team).finally(team.close);
        }),
      );
    const local = await cost(server, () =>
      Promise.all(
        clients.map(async ({ archive, sessions }) => {
          for (const { session, events } of sessions) await archive.add(session, events);
        }),
      ),
    );
    const sent = await cost(server, () => send(large, 'large', () => undefined));
    ingests.push([{ cpu: local.cpu + sent.cpu, wall: local.wall + sent.wall }, local]);
    await send(small, 'small', (tenant) => (tenant === 0 ? undefined : ['project-0']));
    for (const { spool } of clients) await spool.close();
  }
  for (const { admin } of [large, small])
    for (const chore of ['vacuum analyze', 'checkpoint']) await query(admin ?? '', chore);

  // The clients' own stores are empty, as on a new machine, so that the server answers everything.
  const empty = await openFile('empty');
  const queries = range(CLIENTS).map(() => range(QUERIES).map(() => source.words(4)));
  const searchAll = (archivesOf: (() => Archive)[]) =>
    cost(server, () =>
      Promise.all(
        archivesOf.map(async (archiveOf, client) => {
          for (const text of queries[client] ?? [])
            if ((await search(archiveOf(), text)).hits.length === 0) throw new Error(`Nothing has ${text}.`);
        }),
      ),
    );
  const onServer = async (urls: Record<string, string>, tenantOf: (client: number) => number) => {
    const teams = await Promise.all(range(CLIENTS).map((client) => logIn(urls, tenantOf(client))));
    return teams.map(
      ({ history }) =>
        () =>
          archiveOver(joined(empty, { ask: (question) => question(history), disarm: (value) => value })),
    );
  };
  const paired = async (measured: (() => Archive)[], baseline: (() => Archive)[]) => {
    const pairs: [Cost, Cost][] = [];
    for (const _ of range(ROUNDS + 1)) pairs.push([await searchAll(measured), await searchAll(baseline)]);
    return pairs.slice(1);
  };
  const files = await Promise.all(range(CLIENTS).map(openFile));
  const searches = await paired(
    await onServer(large, (client) => client),
    files.map((store) => () => archiveOver(store)),
  );
  const growth = await paired(await onServer(large, () => 0), await onServer(small, () => 0));
  for (const store of [empty, ...files]) await store.close();

  const events = TENANTS * TENANT_EVENTS;
  return [
    ...ratios(
      `Ingest of ${events.toLocaleString('en')} events by ${CLIENTS} clients`,
      ingests,
      '× SQLite',
      '3 or less',
    ),
    ...ratios(`Search by ${CLIENTS} clients`, searches, "× SQLite on each tenant's data", '3 or less'),
    ...ratios('Search after the other tenants have grown tenfold', growth, '× before', '1.5 or less'),
    {
      name: 'CPU time of one search, client and server',
      value: (1000 * median(searches.map(([{ cpu }]) => cpu))) / (CLIENTS * QUERIES),
      unit: 'ms',
    },
    { name: 'Size on the server', value: (await databaseBytes(large.admin ?? '')) / events, unit: 'bytes an event' },
  ];
}

/** The built CLI on transcripts, with and without a server. */
async function wholeIngest(server: Postgres, transcripts: string): Promise<Figure[]> {
  const corpus = join(server.folder, 'corpus');
  mkdirSync(corpus);
  const bytes = writeCorpus(transcripts, corpus, CORPUS_BYTES);
  const [times, sizes]: [number[], number[]] = [[], []];
  for (const round of range(3)) {
    const { admin, member } = await server.createTeams({ tenant: ['member'] });
    const ingest = (name: string, variables = {}) =>
      measureNode([CLI, 'ingest', corpus], join(server.folder, `${name}-${round}`), { variables }).cpuSeconds;
    const baseline = ingest('sqlite');
    const before = serverSeconds(server);
    times.push((ingest('postgres', { CARRYON_DATABASE_URL: member }) + serverSeconds(server) - before) / baseline);
    sizes.push(await databaseBytes(admin));
  }
  return [
    {
      name: '`carryon ingest` of 100 MB of transcripts, CPU time of process and server',
      value: median(times),
      unit: '× SQLite',
      target: '3 or less',
    },
    { name: 'Their size on the server', value: (100 * median(sizes)) / bytes, unit: '% of the transcripts' },
  ];
}

/** On a throw-away server with PostgreSQL's default settings, but for more connections. Linux only. */
export async function benchPostgres(transcripts: string): Promise<Figure[]> {
  if (lacks('postgres')) return [];
  const server = await Postgres.start(['max_connections = 200']);
  try {
    return [...(await wholeIngest(server, transcripts)), ...(await atScale(server))];
  } finally {
    await server.remove();
  }
}
