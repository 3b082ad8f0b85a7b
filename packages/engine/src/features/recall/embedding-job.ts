import { backlogOf } from '@carryon/memory/internal';
import { hasKnowledge } from '../../library/folders.ts';
import { loadLibrary } from '../../library/load.ts';
import { embedEvents } from '../../semantic/embedding.ts';
import { readMishaps } from '../../semantic/mishaps.ts';
import { refusedEvents } from '../../semantic/status.ts';
import type { Job } from '../../services/jobs.ts';
import { count } from '../../system/format.ts';

/** Embeds what is new, for search by meaning. Only a process that goes on living does so. */
export const embeddingJob: Job = {
  name: 'embedding',
  title: 'Embedding',
  after: ['turn-end'],
  async left(services) {
    const { archive, embedder, shields } = services;
    if (!embedder) return undefined;
    const { waiting } = await backlogOf(archive);
    const { failure } = readMishaps(shields.home, embedder.model);
    const { length: refused } = await refusedEvents(services, embedder);
    const parts = [
      waiting > 0 && `${count(waiting, 'event')} to go; ${failure ?? '`carryon reindex` finishes it now'}`,
      refused > 0 && `the model refused ${count(refused, 'passage')}, which \`carryon semantic status\` names`,
    ];
    return parts.filter(Boolean).join('; ') || undefined;
  },
  async run(services, place, pause, signal) {
    const { archive, embedder, shields } = services;
    if (!embedder) return;
    // A change of model is left to `carryon reindex`: two engines with different settings would undo each other's work.
    if ((await backlogOf(archive)).waiting > 0)
      await embedEvents(services, place, embedder, { signal, pause, replace: false });
    if (hasKnowledge(shields.home, place))
      await (await loadLibrary()).embedKnowledge(services, place, embedder, { signal, pause });
  },
};
