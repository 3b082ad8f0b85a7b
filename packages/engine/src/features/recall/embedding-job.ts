import { embedArchive } from '@carryon/memory';
import type { Job } from '../../services/jobs.ts';
import { count } from '../../system/format.ts';

/** Embeds what is new, for search by meaning. Only a process that goes on living does so. */
export const embeddingJob: Job = {
  name: 'embedding',
  title: 'Embedding',
  after: ['turn-end'],
  async left({ archive, embedder }) {
    const events = embedder ? (await archive.store.backlog()).reduce((sum, each) => sum + each.events, 0) : 0;
    return events > 0 ? `${count(events, 'event')} to go; \`carryon reindex\` finishes it now` : undefined;
  },
  async run({ archive, embedder }, _place, _pause, signal) {
    if (!embedder || (await archive.store.backlog()).length === 0) return;
    // A change of model is left to `carryon reindex`: two engines with different settings would undo each other's work.
    if (((await archive.store.vectorModel()) ?? embedder.model) === embedder.model)
      await embedArchive(archive, embedder, { signal });
  },
};
