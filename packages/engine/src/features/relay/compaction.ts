import { type Event, fold, type HostEventOf } from '@carryon/core';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import type { Services } from '../../services/services.ts';

/** Writes the handoff, with what the user asked the compaction to keep: a transcript has that too late, or never. */
export async function writeBeforeCompaction(services: Services, event: HostEventOf<'compacting'>): Promise<void> {
  const { archive } = services;
  const { session, instructions } = event;
  const handoff = await writeHandoff(services, session.id, 'compaction');
  const place = await archive.store.session(session.id);
  if (!handoff || !place || !instructions?.trim()) return;
  const text = await archive.masked(`/compact ${instructions}`, place);
  const asked: Event = {
    id: session.id,
    at: handoff.state.updatedAt ?? handoff.writtenAt,
    kind: 'notice',
    topic: 'command',
    text,
  };
  await archive.updateHandoff(session.id, place, (present = handoff) => ({
    ...present,
    state: fold([asked], present.state),
  }));
}
