import type { Place } from '@carryon/core';
import type { Services } from '../services/services.ts';
import { isLive } from '../system/processes.ts';
import { draftHandoff, findPredecessor } from './handoffs.ts';
import { successorsOf } from './lineage.ts';
import { type HandoffSummary, listHandoffs, personalSummary } from './list.ts';

/** One session's part in a piece of work. */
export interface ChainLink extends HandoffSummary {
  /** How many sessions of its chain came before it. */
  depth: number;
  /** Its harness is running it now. */
  isOpen: boolean;
  /** False if no handoff has been written for it yet, and then its `reason` says nothing. */
  isSaved: boolean;
}

/** The sessions that carried each piece of work, each after the one that it carries on from. The latest work is first. */
export async function listChains(services: Services, here: Place, options: { all?: boolean; limit: number }) {
  const { store } = services.archive;
  const { handoffs, problems } = await listHandoffs(services, here, options);
  const members = new Map<string, HandoffSummary>(handoffs.map((each) => [each.sessionId, each]));
  // A map's iterator also reaches what is added on the way.
  for (const [id, member] of members) {
    if (member.reason !== 'shared') member.predecessor = await findPredecessor(services, id);
    for (const other of [member.predecessor, ...(await successorsOf(services, id))]) {
      const summary = other !== undefined && !members.has(other) && (await summaryOf(services, other, member));
      if (summary) members.set(other, summary);
    }
  }

  const oldestFirst = [...members.values()].sort((a, b) => a.at.localeCompare(b.at));
  const placed = new Set<HandoffSummary>();
  async function below(member: HandoffSummary, depth: number): Promise<ChainLink[]> {
    if (placed.has(member)) return [];
    placed.add(member);
    const { sessionId, reason } = member;
    const run = await store.run(sessionId);
    const isSaved = reason === 'shared' || (await store.handoff(sessionId)) !== undefined;
    const links = [{ ...member, depth, isOpen: run !== undefined && isLive(run), isSaved }];
    for (const next of oldestFirst.filter(({ predecessor }) => predecessor === sessionId))
      links.push(...(await below(next, depth + 1)));
    return links;
  }
  const roots = oldestFirst.filter(({ predecessor }) => predecessor === undefined || !members.has(predecessor));
  const chains: ChainLink[][] = [];
  // Sessions that have replayed each other have no root.
  for (const member of [...roots, ...oldestFirst]) if (!placed.has(member)) chains.push(await below(member, 0));
  const lastActive = (chain: ChainLink[]) => Math.max(...chain.map(({ at }) => Date.parse(at)));
  return { chains: chains.sort((a, b) => lastActive(b) - lastActive(a)), problems };
}

/** A successor that is in its first turn has nothing in the archive yet, and is known by its run. */
async function summaryOf(services: Services, id: string, kin: HandoffSummary): Promise<HandoffSummary | undefined> {
  const { store } = services.archive;
  const session = await store.session(id);
  if (session)
    return personalSummary(services, session, (await store.handoff(id)) ?? (await draftHandoff(services, session)));
  const run = await store.run(id);
  const { title } = kin;
  return run && { sessionId: id, at: run.startedAt, reason: 'checkpoint', expired: false, filesInPatch: 0, title };
}
