import { CarryonError } from '@carryon/core';
import { embedArchive } from '@carryon/memory';
import { Command } from '@commander-js/extra-typings';
import { count, remark, report } from '../output.ts';
import { withSending } from '../services.ts';

const PROGRESS_MS = 2000;

export const reindex = new Command('reindex')
  .description('Embed what has no vector yet, for semantic search; if interrupted, it goes on from there next time')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    withSending(async ({ archive, embedder, shields }) => {
      if (!embedder) {
        const remedy = `Set memory.embedder in ${shields.home.configFile}. Keyword search needs no reindexing.`;
        throw new CarryonError('no-embedder', 'No embedder is configured.', remedy);
      }
      const before = await archive.store.vectorModel();
      if (before && before !== embedder.model)
        remark(`The model has changed from ${before}, so everything is embedded again.`);
      let shownAt = 0;
      const vectors = await embedArchive(archive, embedder, {
        onProgress(done, total) {
          if (done < total && Date.now() - shownAt < PROGRESS_MS) return;
          shownAt = Date.now();
          remark(`${done.toLocaleString('en')} of ${count(total, 'event')}`);
        },
      });
      report(
        json,
        { model: embedder.model, vectors },
        () => `Made ${count(vectors, 'vector')} with ${embedder.model}.`,
      );
    }),
  );
