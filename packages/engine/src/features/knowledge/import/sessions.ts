import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Event, Place, Session, Snapshot } from '@carryon/core';
import { asStandIn, eventPages } from '@carryon/memory/internal';
import type { ImportedSession } from '@carryon/memory/knowledge';
import { findTranscripts, ingestFiles, type TranscriptFile } from '../../../archive/ingest.ts';
import { isEmpty } from '../../../archive/sessions.ts';
import { draftHandoff, IMPORTED } from '../../../handoffs/handoffs.ts';
import { inert } from '../../../secrets/inert.ts';
import type { Services } from '../../../services/services.ts';
import { sealPatch } from '../../../snapshot/sealed.ts';
import { patchFrom } from './patch.ts';

export type Outcome = 'new' | 'present' | { skipped: string };

const LATEST_RUNS = 50;
const FORGOTTEN = { skipped: 'You had it forgotten, or its project is excluded.' };

/** Puts other tools' records of sessions in the archive. */
export class SessionImport {
  #transcripts: Map<string, TranscriptFile> | undefined;
  /** The latest pending handoff of each worktree, among those that are new. */
  readonly #pending = new Map<string, { id: string; at: string }>();

  constructor(
    private readonly services: Services,
    private readonly options: { tool: string; dryRun: boolean },
  ) {}

  async add(item: ImportedSession, place: Place): Promise<Outcome> {
    const { id, formerId, turns, notes, handoff } = item;
    if (formerId && (await this.services.archive.store.session(formerId))) return 'present';
    if (formerId && (await this.#isForgotten(formerId))) return FORGOTTEN;
    const hasTranscript = await this.#hasTranscript(id);
    const events = eventsOf({ ...item, turns: await this.#unseen(item) }, hasTranscript);
    if (events.length === 0 && turns.length > 0 && !hasTranscript) return 'present';
    if (events.length === 0) return { skipped: hasTranscript ? 'Its own transcript is preferred.' : 'It is empty.' };
    const outcome = this.options.dryRun
      ? await this.#foresee(id, events)
      : await this.#store(item, place, events, hasTranscript);

    const hasWork = hasTranscript || turns.length > 0 || notes !== undefined;
    const latest = this.#pending.get(place.worktree)?.at ?? '';
    if (outcome === 'new' && handoff?.isPending && hasWork && handoff.at >= latest)
      this.#pending.set(place.worktree, { id, at: handoff.at });
    return outcome;
  }

  /**
   * Has each worktree's pending handoff wait for the next start, as if its session had just ended, and returns their ids.
   * Work that carryon has seen there since is not pushed aside.
   */
  async offerPending(): Promise<string[]> {
    const { archive, now } = this.services;
    const { tool, dryRun } = this.options;
    const offered = [];
    for (const [worktree, { id, at }] of this.#pending) {
      if (!existsSync(worktree) || (await archive.store.run(id)) || (await this.#hasMovedOn(worktree, at))) continue;
      offered.push(id);
      if (dryRun) continue;
      const handoff = await archive.store.handoff(id);
      await archive.store.putRun({
        sessionId: id,
        harness: tool,
        worktree,
        transcript: '',
        mode: IMPORTED,
        attended: true,
        process: { host: tool, pid: 0, started: id },
        startedAt: at,
        // A snapshot from before the end would be taken again, and lose the patch.
        end: { at: handoff?.snapshot?.takenAt ?? now().toISOString(), reason: 'exit' },
      });
    }
    return offered;
  }

  async #hasMovedOn(worktree: string, at: string): Promise<boolean> {
    for (const run of await this.services.archive.store.runs({ worktree, limit: LATEST_RUNS }))
      if (run.end && run.attended && run.startedAt > at && !(await isEmpty(this.services.archive.store, run.sessionId)))
        return true;
    return false;
  }

  async #store(item: ImportedSession, place: Place, events: Event[], hasTranscript: boolean): Promise<Outcome> {
    const { archive } = this.services;
    const { id, branch, origin, notes, handoff } = item;
    const cwd = 'folder' in origin ? (existsSync(origin.folder) ? origin.folder : place.worktree) : undefined;
    const session = (await archive.store.session(id)) ?? { ...place, id, harness: this.options.tool, cwd, branch };
    const added = await archive.add(session, events);
    if (added === 'refused') return FORGOTTEN;
    if (added > 0 && (handoff || (notes && !hasTranscript))) await this.#addHandoff(item);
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

  /** Leaves out the turns that an earlier release stored, which were not marked as stand-ins. */
  async #unseen({ id, turns }: ImportedSession): Promise<Event[]> {
    const stored = new Set<string>();
    for await (const page of eventPages(this.services.archive.store, id))
      for (const event of page) stored.add(event.id);
    return turns.filter((turn) => !stored.has(turn.id));
  }

  async #isForgotten(id: string): Promise<boolean> {
    const tombstones = await this.services.archive.store.tombstones(0);
    return tombstones.some((each) => each.type === 'session' && each.sessionId === id);
  }

  async #foresee(id: string, events: Event[]): Promise<Outcome> {
    const { store } = this.services.archive;
    if (await this.#isForgotten(id)) return FORGOTTEN;
    for (const event of events) if ((await store.findEvents(event.id, 1)).length === 0) return 'new';
    return 'present';
  }

  /** What carryon itself has kept of a session that it saw comes first. */
  async #addHandoff(item: ImportedSession): Promise<void> {
    const { archive } = this.services;
    const session = await archive.store.session(item.id);
    if (!session) return;
    const draft = await draftHandoff(this.services, session);
    const run = await archive.store.run(item.id);
    const isSeen = run !== undefined && run.mode !== IMPORTED;
    const given = inert(item.notes ?? {});
    const notes = isSeen ? { ...given, ...draft.notes } : { ...draft.notes, ...given };
    const snapshot = isSeen ? undefined : await this.#snapshotOf(item, session);
    await archive.updateHandoff(item.id, session, () => ({
      ...draft,
      requestedAt: isSeen ? draft.requestedAt : (item.handoff?.at ?? draft.requestedAt),
      notes: Object.keys(notes).length > 0 ? notes : undefined,
      snapshot: snapshot ?? draft.snapshot,
    }));
  }

  async #snapshotOf({ handoff, branch }: ImportedSession, session: Session): Promise<Snapshot | undefined> {
    if (!handoff?.patch) return undefined;
    const { shields, now } = this.services;
    const { head, text } = handoff.patch;
    const patch = sealPatch(await shields.of(session), patchFrom(text));
    return { takenAt: now().toISOString(), position: 0, root: session.worktree, branch, head, files: [], patch };
  }
}

function eventsOf({ turns, summaries, notes, handoff }: ImportedSession, hasTranscript: boolean): Event[] {
  const isSummedUp = notes !== undefined && !handoff && !hasTranscript;
  const told = summaries.map(({ isRaw, ...each }): Event => {
    if (isRaw) return { ...each, kind: 'notice', topic: 'command' };
    return isSummedUp ? { ...each, kind: 'reply' } : { ...each, kind: 'notice', topic: 'summary' };
  });
  // No transcript has the list of what a handoff leaves to do.
  const own = turns.flatMap((event) =>
    handoff && event.kind === 'tasks' ? event : hasTranscript ? [] : asStandIn(event),
  );
  const all = [...own, ...told].sort((a, b) => a.at.localeCompare(b.at));
  // Another tool's placeholders, and any that a file in a repository names, must never resolve.
  return inert(all.filter((event) => !('text' in event) || event.text.trim()));
}
