import { basename } from 'node:path';
import type { Event, Place } from '@carryon/core';
import type { ImportedSession } from '@carryon/memory/knowledge';
import { findTranscripts, ingestFiles, type TranscriptFile } from '../../../archive/ingest.ts';
import { draftHandoff } from '../../../handoffs/handoffs.ts';
import { inert } from '../../../secrets/inert.ts';
import type { Services } from '../../../services/services.ts';

export type Outcome = 'new' | 'present' | { skipped: string };

const FORGOTTEN = { skipped: 'You had it forgotten, or its project is excluded.' };

/** Puts other tools' records of sessions in the archive. */
export class SessionImport {
  #transcripts: Map<string, TranscriptFile> | undefined;

  constructor(
    private readonly services: Services,
    private readonly options: { tool: string; dryRun: boolean },
  ) {}

  async add(item: ImportedSession, place: Place): Promise<Outcome> {
    const { archive } = this.services;
    const { tool, dryRun } = this.options;
    const { id, branch, turns, summaries, origin } = item;
    const hasTranscript = await this.#hasTranscript(id);
    // A handoff stands for what the agent last said, unless a transcript tells that. Notices are only searched.
    const isHandoff = item.notes !== undefined && !hasTranscript;
    const told = summaries.map(
      (each): Event => (isHandoff ? { ...each, kind: 'reply' } : { ...each, kind: 'notice', topic: 'summary' }),
    );
    const all = hasTranscript ? told : [...turns, ...told].sort((a, b) => a.at.localeCompare(b.at));
    // Another tool's placeholders, and any that a file in a repository names, must never resolve.
    const events = inert(all.filter((event) => !('text' in event) || event.text.trim()));
    if (events.length === 0) return { skipped: hasTranscript ? 'Its own transcript is preferred.' : 'It is empty.' };
    if (dryRun) return this.#foresee(id, events);

    const cwd = 'folder' in origin ? origin.folder : undefined;
    const added = await archive.add(
      (await archive.store.session(id)) ?? { ...place, id, harness: tool, cwd, branch },
      events,
    );
    if (added === 'refused') return FORGOTTEN;
    if (added > 0 && isHandoff) await this.#addNotes(item);
    return added > 0 ? 'new' : 'present';
  }

  /** Whether the harness's own record survives. It is read first if it has not been. */
  async #hasTranscript(id: string): Promise<boolean> {
    const { archive } = this.services;
    const readers = await this.services.loadReaders();
    this.#transcripts ??= new Map(
      (await findTranscripts(readers, [])).map((file) => [basename(file.path, '.jsonl'), file]),
    );
    const file = this.#transcripts.get(id);
    if (file && this.options.dryRun) return true;
    if (file && !(await archive.store.session(id))) await ingestFiles(this.services, [file]);
    const session = await archive.store.session(id);
    return readers.some(({ harness }) => harness === session?.harness);
  }

  async #foresee(id: string, events: Event[]): Promise<Outcome> {
    const { store } = this.services.archive;
    if ((await store.tombstones(0)).some((each) => each.type === 'session' && each.sessionId === id)) return FORGOTTEN;
    for (const event of events) if ((await store.findEvents(event.id, 1)).length === 0) return 'new';
    return 'present';
  }

  async #addNotes({ id, notes = {} }: ImportedSession): Promise<void> {
    const { archive } = this.services;
    const session = await archive.store.session(id);
    const given = inert(notes);
    if (!session || Object.keys(given).length === 0) return;
    const draft = await draftHandoff(this.services, session);
    await archive.updateHandoff(id, session, () => ({ ...draft, notes: { ...draft.notes, ...given } }));
  }
}
