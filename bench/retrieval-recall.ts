import { claudeReader } from '@carryon/adapter-claude/node';
import { findTranscripts } from '@carryon/engine';
import { eventPages, type Hit, recall } from '@carryon/memory';
import type { Figure } from './figure.ts';
import { withArchive } from './search-archive.ts';

/**
 * How often recall says nothing to the prompts in a folder of real transcripts. Each prompt is tried against all the
 * sessions, later ones too, as if they were one project, which gives recall more to speak of than it would have.
 */
export function benchRecall(folder: string, onRecall?: (prompt: string, hits: Hit[]) => void): Promise<Figure[]> {
  return withArchive(async (archive) => {
    const reader = claudeReader({});
    for (const { path } of await findTranscripts([reader], [folder]))
      if (await reader.recognises(path)) await archive.ingest(reader, path);
    let prompts = 0;
    let silent = 0;
    for (const { id: sessionId, project } of await archive.store.sessions()) {
      for await (const page of eventPages(archive.store, sessionId)) {
        for (const event of page) {
          if (event.kind !== 'prompt') continue;
          const hits = await recall(archive, event.text, { project, sessionId, now: new Date(event.at) });
          prompts++;
          if (hits.length === 0) silent++;
          else onRecall?.(event.text, hits);
        }
      }
    }
    return [
      {
        name: `Recall is silent, ${prompts} prompts`,
        value: (100 * silent) / prompts,
        unit: '%',
        target: '95 or more',
      },
    ];
  });
}
