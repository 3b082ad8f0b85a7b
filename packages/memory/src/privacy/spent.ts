import { hash } from 'node:crypto';
import { NONE_SKIPPED, type Store } from '@carryon/core';

/**
 * Notes the transcripts that have nothing left to give, as all that they hold was forgotten or has expired. Those may
 * keep no cursor, which would quote them, and would be parsed at every ingest. A note holds digests only.
 */
export class SpentTranscripts {
  constructor(private readonly store: Pick<Store, 'source' | 'append'>) {}

  /** `stamp` changes whenever the file does. */
  async has(path: string, stamp: string): Promise<boolean> {
    return (await this.store.source(nameOf(path)))?.cursor === digestOf(stamp);
  }

  /** If another process gets in between, nothing is noted, and the next ingest tries again. */
  async add(path: string, stamp: string, { tombstones, readAt }: { tombstones: number; readAt: string }) {
    const version = ((await this.store.source(nameOf(path)))?.version ?? 0) + 1;
    await this.store.append({
      source: { path: nameOf(path), version, cursor: digestOf(stamp), skipped: NONE_SKIPPED, readAt },
      session: { id: '', harness: '', project: '', worktree: '' },
      events: [],
      entries: new Map(),
      tombstones,
    });
  }
}

const digestOf = (text: string) => hash('sha256', text).slice(0, 16);
const nameOf = (path: string) => `spent-${digestOf(path)}`;
