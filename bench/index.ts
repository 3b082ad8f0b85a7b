/** `npm run bench -- [--data FOLDER] [NAME...]`. docs/benchmarks.md has the method and the present figures. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { benchClient } from './client.ts';
import { benchContinuity } from './continuity.ts';
import { benchCall, benchMemory } from './engine.ts';
import { describeFigure, type Figure } from './figure.ts';
import { benchFinding } from './finding.ts';
import { generateTranscripts } from './generated.ts';
import { benchHook } from './hook.ts';
import { benchHugeTranscript, benchIngest, benchSearchCommand } from './ingest.ts';
import { benchNewSecret } from './new-secret.ts';
import { benchPostgres } from './postgres.ts';
import { benchProxy } from './proxy.ts';
import { benchRetrieval } from './retrieval.ts';
import { benchRecall } from './retrieval-recall.ts';
import { benchReview } from './review.ts';
import { benchLargeArchive, benchLongSession } from './scale.ts';
import { benchSearch } from './search.ts';
import { benchSemantic, withDefaultModel } from './semantic.ts';
import { benchShield } from './shield.ts';
import { benchStart } from './start.ts';
import { benchUnasked, type Replay } from './unasked.ts';
import { benchViewer } from './viewer.ts';

const { values, positionals } = parseArgs({ options: { data: { type: 'string' } }, allowPositionals: true });
const data = values.data && resolve(process.env.INIT_CWD ?? '', values.data);

let generated: string | undefined;

function transcripts(): string {
  if (data) return existsSync(join(data, 'transcripts')) ? join(data, 'transcripts') : data;
  generated ??= generateTranscripts();
  return generated;
}

const wholeSessions = (folder: string) =>
  existsSync(join(folder, 'continuity')) ? join(folder, 'continuity') : transcripts();

function replayOf(folder: string): Replay {
  const [whole, prose] = [wholeSessions(folder), join(folder, 'commit-search')];
  return whole === transcripts()
    ? { whole }
    : {
        whole,
        prose: existsSync(prose) ? prose : undefined,
        others: transcripts() === folder ? undefined : transcripts(),
      };
}

const BENCHMARKS: Record<string, () => Figure[] | Promise<Figure[]>> = {
  call: benchCall,
  client: benchClient,
  hook: benchHook,
  proxy: benchProxy,
  ingest: () => benchIngest(transcripts()),
  search: () => benchSearchCommand(transcripts()),
  start: benchStart,
  shield: () => benchShield(transcripts()),
  memory: benchMemory,
  archive: () => benchLargeArchive(transcripts()),
  secret: () => benchNewSecret(transcripts()),
  session: benchLongSession,
  viewer: benchViewer,
  review: benchReview,
  huge: () => benchHugeTranscript(transcripts()),
  ranking: () => benchSearch(),
  semantic: () => benchSemantic(transcripts()),
  postgres: () => benchPostgres(transcripts()),
  ...(data && {
    backlog: async () => [
      ...(await benchIngest(wholeSessions(data), 1)),
      ...(await benchSearchCommand(wholeSessions(data), 1)),
    ],
    continuity: () => benchContinuity(wholeSessions(data)),
    unasked: () => benchUnasked(replayOf(data)),
    finding: () => benchFinding(wholeSessions(data)),
    recall: () => benchRecall(transcripts()),
    retrieval: () => benchRetrieval(data),
    meaning: () =>
      withDefaultModel(async (embedder) => [
        ...(await benchRetrieval(data, embedder)),
        ...(await benchFinding(wholeSessions(data), embedder)),
      ]),
  }),
};

const unknown = positionals.filter((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown.length > 0 || (data && !existsSync(data))) {
  console.error(`Usage: npm run bench -- [--data FOLDER] [${Object.keys(BENCHMARKS).join('|')}]...`);
  console.error(
    'FOLDER must exist. With it there are also: backlog, continuity, finding, meaning, recall, retrieval, unasked.',
  );
  process.exit(2);
}
if (!data)
  console.error(
    'With no --data, the transcripts are generated, and backlog, continuity, finding, meaning, recall, retrieval and unasked are left out.',
  );

for (const [name, run] of Object.entries(BENCHMARKS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log(`\n${name}`);
  const start = performance.now();
  for (const figure of await run()) console.log(`  ${describeFigure(figure)}`);
  console.error(`  (${Math.round((performance.now() - start) / 1000)} s)`);
}
