import type { Omission, PatchContents, Snapshot } from '../models/snapshot.ts';

/** How a patch stands to a tree. `unusable` is one that is damaged, cannot be decrypted, or may not be applied. */
export type PatchFit =
  { state: 'present' | 'applies' } | { state: 'conflicts'; paths: string[] } | { state: 'unusable'; reason: string };

/** How the present differs from what a handoff recorded. */
export interface Drift {
  /** The worktree that was checked, if the work was done in another. */
  worktree?: string;
  /** `now` is absent on a detached HEAD. */
  branch?: { was: string; now?: string };
  head?: {
    was?: string;
    now: string;
    /** Commits that only the present has, and only the handoff had. Absent if this clone lacks the old HEAD. */
    counts?: { gained: number; lost: number };
    /** The latest of those gained, as short id and subject. */
    commits: string[];
  };
  underWay?: Snapshot['underWay'];
  missing: string[];
  changed: string[];
  patch?: PatchFit;
}

/** Where a handoff stands among those that carry on from one another. */
export interface Chain {
  /** The nearest first. */
  predecessors: string[];
  successors: string[];
}

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const short = (commit: string) => commit.slice(0, 8);

function some(names: string[], most = 8): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

function headLine({ was, now, counts, commits }: NonNullable<Drift['head']>): string {
  if (was && !counts) return `HEAD was ${short(was)}, which this clone does not have. It is now ${short(now)}.`;
  const moves = [
    counts?.lost && `without ${counted(counts.lost, 'commit')} that it had`,
    counts?.gained &&
      `with ${counted(counts.gained, 'new commit')}: ${commits.join('; ')}${counts.gained > commits.length ? '; …' : ''}`,
  ];
  return [`HEAD has moved ${was ? `from ${short(was)} ` : ''}to ${short(now)}`, ...moves].filter(Boolean).join(', ');
}

/** What is no longer as the handoff says, the most misleading first. */
export function driftLines({ worktree, branch, head, underWay, missing, changed }: Drift): string[] {
  return [
    worktree && `The work was done in another checkout. This one is ${worktree}`,
    branch && `The branch was ${branch.was}; now ${branch.now ? `it is ${branch.now}` : 'HEAD is detached'}.`,
    underWay && `A ${underWay} is in progress.`,
    head && headLine(head),
    missing.length > 0 && `Missing: ${some(missing)}`,
    changed.length > 0 && `Changed: ${some(changed)}`,
  ].filter((text) => typeof text === 'string');
}

const OMITTED_BECAUSE: Record<Omission['reason'], string> = {
  size: 'over the size limit',
  filter: 'stored through a git filter',
  submodule: 'inside another repository',
  secret: 'holds a secret',
  ignored: 'ignored by git',
  binary: 'binary',
  link: 'links out of the worktree',
};

export function describeOmission({ path, reason }: Omission): string {
  return `${path} (${OMITTED_BECAUSE[reason]})`;
}

function fitLine(fit: PatchFit, { files }: PatchContents, sessionId: string, hasCommands: boolean): string {
  const command = (text: string) => (hasCommands ? ` ${text}` : '');
  const patch = `Its uncommitted changes${files.length > 0 ? ` to ${counted(files.length, 'file')}` : ''}`;
  switch (fit.state) {
    case 'present':
      return `${patch} are in this tree.`;
    case 'applies':
      return `${patch} are NOT in this tree, and would apply cleanly.${command(`Only if the user agrees: carryon replay ${sessionId} --apply --yes`)}`;
    case 'conflicts':
      return `${patch} were saved, and conflict with this tree in ${some(fit.paths)}.${command(`To read them: carryon handoff export ${sessionId} --patch`)}`;
    case 'unusable':
      return `${patch} cannot be applied. ${fit.reason}`;
  }
}

/** The patch on offer, and what it lacks. That does not matter in a tree that is as the session left it. */
export function patchLines(
  contents: PatchContents | undefined,
  drift: Drift,
  sessionId: string,
  hasCommands = true,
): string[] {
  const patch = contents ?? { files: [], omitted: [] };
  const isAsLeft = !drift.worktree && drift.missing.length + drift.changed.length === 0;
  return [
    ...(drift.patch ? [fitLine(drift.patch, patch, sessionId, hasCommands)] : []),
    ...(patch.omitted.length > 0 && !isAsLeft
      ? [`Not in the patch: ${some(patch.omitted.map(describeOmission))}`]
      : []),
  ];
}

export function chainLines({ predecessors, successors }: Chain): string[] {
  const place = `Handoff ${predecessors.length + 1} in a chain, after session ${predecessors[0]}`;
  return [
    ...(predecessors.length > 0 ? [place] : []),
    ...(successors.length > 0 ? [`Already taken up by session ${some(successors, 2)}`] : []),
  ];
}
