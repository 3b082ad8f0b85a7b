import { type Chain, describeError, type Handoff, type HandoffReason, oneLine, type Place } from '@carryon/core';
import type { Services } from '../services.ts';
import { readSharedFolder } from '../sharing/folder.ts';
import { listPublished } from '../team/publish.ts';

/** The sessions before and after a handoff. Two that have replayed each other form a loop, which is followed once. */
export async function findChain({ archive: { store } }: Services, { sessionId, predecessor }: Handoff): Promise<Chain> {
  const predecessors: string[] = [];
  for (let id = predecessor; id !== undefined && id !== sessionId && !predecessors.includes(id); ) {
    predecessors.push(id);
    id = (await store.handoff(id))?.predecessor;
  }
  const successors: string[] = [];
  for (const to of new Set((await store.receipts({ from: sessionId })).map((receipt) => receipt.to))) {
    if ((await store.handoff(to))?.predecessor === sessionId) successors.push(to);
  }
  return { predecessors, successors };
}

export interface HandoffSummary {
  sessionId: string;
  predecessor?: string;
  /** When its session was last active, or when it was shared. */
  at: string;
  /** `shared` is a file in the repository, or one on the team's server, whose session is not in this store. */
  reason: HandoffReason | 'shared';
  /** Too old to be delivered unasked. */
  expired: boolean;
  branch?: string;
  filesInPatch: number;
  title: string;
}

const TITLE_BYTES = 200;

/** The handoffs of the project `here`, or of `all`: personal ones, then shared ones, each with the latest first. */
export async function listHandoffs(
  services: Services,
  here: Place,
  { all, limit }: { all?: boolean; limit: number },
): Promise<{ handoffs: HandoffSummary[]; problems: string[] }> {
  const { archive, config, now } = services;
  const oldest = now().getTime() - config.handoff.retentionHours * 3_600_000;
  const handoffs: HandoffSummary[] = [];
  for (const session of await archive.store.sessions({ project: all ? undefined : here.project })) {
    if (handoffs.length === limit) break;
    const handoff = await archive.store.handoff(session.id);
    if (!handoff || !(session.prompts || handoff.requestedAt)) continue;
    const { sessionId, predecessor, reason, requestedAt, branch, snapshot, state } = handoff;
    const endedAt = (await archive.store.run(sessionId))?.end?.at ?? session.updatedAt;
    const facts = await archive.masked({ branch, title: (state.request ?? state.goal)?.text ?? '' }, session);
    handoffs.push({
      sessionId,
      predecessor,
      at: session.updatedAt,
      reason: requestedAt ? 'request' : reason,
      expired: Date.parse(endedAt) < oldest,
      branch: facts.branch,
      filesInPatch: snapshot?.patch?.files.length ?? 0,
      title: oneLine(facts.title, TITLE_BYTES),
    });
  }

  const { files, problems } = await readSharedFolder(here.worktree);
  for (const file of files) {
    if (handoffs.length === limit || (await archive.store.session(file.front.session))) continue;
    const { front, topics } = await archive.masked(file, here);
    handoffs.push({
      sessionId: front.session,
      predecessor: front.predecessor,
      at: new Date(front.written).toISOString(),
      reason: 'shared',
      expired: false,
      branch: front.branch,
      filesInPatch: front.patch?.files.length ?? 0,
      title: oneLine(topics[0]?.passages[0] ?? '', TITLE_BYTES),
    });
  }
  const faults = problems.map(({ error }) => error.message);
  try {
    for (const { kind, name, at, title } of handoffs.length < limit ? await listPublished(services, here) : []) {
      if (kind === 'handoff' && handoffs.length < limit && !handoffs.some(({ sessionId }) => sessionId === name))
        handoffs.push({ sessionId: name, at, reason: 'shared', expired: false, filesInPatch: 0, title });
    }
  } catch (error) {
    faults.push(`The team's handoffs are left out. ${describeError(error)}`);
  }
  return { handoffs, problems: faults };
}
