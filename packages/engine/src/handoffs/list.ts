import { describeError, type Handoff, type HandoffReason, oneLine, type Place, type Session } from '@carryon/core';
import { hasWorked } from '@carryon/memory/internal';
import type { Services } from '../services/services.ts';
import { readSharedFolder, type SharedFile } from '../sharing/folder.ts';
import { listPublished } from '../sharing/publish.ts';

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
  const { archive } = services;
  const handoffs: HandoffSummary[] = [];
  for (const session of await archive.store.sessions({ project: all ? undefined : here.project })) {
    if (handoffs.length === limit) break;
    const handoff = await archive.store.handoff(session.id);
    if (handoff && (isDeliberate(handoff) || (await hasWorked(archive.store, session))))
      handoffs.push(await personalSummary(services, session, handoff));
  }

  const folder = await readSharedFolder(here.worktree);
  const problems = folder.problems.map(({ error }) => error.message);
  for (const file of folder.files) {
    if (!(await archive.store.session(file.front.session)))
      handoffs.push(sharedSummary(await archive.masked(file, here)));
  }

  try {
    for (const { kind, name, at, title } of handoffs.length < limit ? await listPublished(services, here) : []) {
      if (kind === 'handoff' && !handoffs.some(({ sessionId }) => sessionId === name))
        handoffs.push({ sessionId: name, at, reason: 'shared', expired: false, filesInPatch: 0, title });
    }
  } catch (error) {
    problems.push(`The team's handoffs are left out. ${describeError(error)}`);
  }
  return { handoffs: handoffs.slice(0, limit), problems };
}

/** Notes that were not inherited count too: they are all that a handoff from another tool may have. */
function isDeliberate({ requestedAt, notes, predecessor }: Handoff): boolean {
  return requestedAt !== undefined || (notes !== undefined && predecessor === undefined);
}

export async function personalSummary(
  { archive, config, now }: Services,
  session: Session,
  handoff: Handoff,
): Promise<HandoffSummary> {
  const { sessionId, predecessor, reason, requestedAt, snapshot, state, notes } = handoff;
  const endedAt = (await archive.store.run(sessionId))?.end?.at ?? session.updatedAt;
  const { branch, title } = await archive.masked(
    {
      branch: handoff.branch,
      title: (state.request ?? state.goal)?.text ?? notes?.next ?? `A handoff from ${session.harness}`,
    },
    session,
  );
  return {
    sessionId,
    predecessor,
    at: session.updatedAt,
    reason: requestedAt ? 'request' : reason,
    expired: now().getTime() - Date.parse(endedAt) > config.handoff.retentionHours * 3_600_000,
    branch,
    filesInPatch: snapshot?.patch?.files.length ?? 0,
    title: oneLine(title, TITLE_BYTES),
  };
}

function sharedSummary({ front, topics }: SharedFile): HandoffSummary {
  return {
    sessionId: front.session,
    predecessor: front.predecessor,
    at: new Date(front.written).toISOString(),
    reason: 'shared',
    expired: false,
    branch: front.branch,
    filesInPatch: front.patch?.files.length ?? 0,
    title: oneLine(topics[0]?.passages[0] ?? '', TITLE_BYTES),
  };
}
