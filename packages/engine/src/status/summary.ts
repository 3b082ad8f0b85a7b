/** Where things stand in one folder. Unlike `gatherStatus`, this makes no store or vault, and records nothing in them. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeError, type Env, type Harness, type Run, type Store, type Worktree } from '@carryon/core';
import { workedSessions } from '@carryon/memory/internal';
import { countListed } from '../archive/sessions.ts';
import type { Config } from '../config/schema.ts';
import { featuresOff } from '../config/switches.ts';
import { wholeSecrets } from '../features/shield/placeholders.ts';
import { projectIds } from '../secrets/project-shield.ts';
import type { Shields } from '../secrets/shields.ts';
import { sizeOf } from '../system/files.ts';
import { isDisabled } from '../system/home.ts';
import { Leases } from '../system/leases.ts';
import { type InstallState, installStateOf } from './installation.ts';

const RUNS_CONSIDERED = 100;

export interface LastSession {
  id: string;
  harness: string;
  title?: string;
  /** It was killed in its first turn, and only its transcript has it so far. */
  isUnsaved?: boolean;
  at: string;
  /** `killed` holds only until another session has been given its work. */
  state: 'running' | 'ended' | 'killed';
  /** The next step that its handoff names, or else its first open task. */
  next?: string;
  openTasks: number;
}

export interface Summary {
  disabled: boolean;
  /** What is wrong with the settings, the store or the vault, each with its remedy. */
  problems: string[];
  featuresOff: string[];
  /** `isPresent`: the user has run it. */
  harnesses: (InstallState & { isPresent: boolean })[];
  worktree: string;
  isRepository: boolean;
  /** Absent if the store cannot be read. `running` and `last` are of this worktree. */
  sessions?: { inAll: number; inProject: number; running: number; last?: LastSession };
  /** How many secrets have been masked in this project. */
  secrets: number;
}

export interface SummarySources {
  env: Env;
  config: Config;
  harnesses: Harness[];
  shields: Shields;
  here: Worktree;
  /** It gives nothing if there is no store yet. */
  openStore(): Promise<Store | undefined>;
}

export async function gatherSummary(sources: SummarySources): Promise<Summary> {
  const { env, config, harnesses, here } = sources;
  const problems: string[] = [];
  const noted = (error: unknown) => void problems.push(describeError(error));
  const states = harnesses.map(async (harness) => ({
    ...(await installStateOf(harness, env, here.worktree)),
    isPresent: harness.isPresent?.(env) ?? true,
  }));
  const [installs, sessions, secrets = 0] = await Promise.all([
    Promise.all(states),
    sessionsHere(sources).catch(noted),
    secretsHere(sources).catch(noted),
  ]);
  return {
    disabled: isDisabled(env),
    problems,
    featuresOff: featuresOff(config),
    harnesses: installs,
    worktree: here.worktree,
    isRepository: existsSync(join(here.worktree, '.git')),
    sessions,
    secrets,
  };
}

async function secretsHere({ shields, here }: SummarySources): Promise<number> {
  if (!existsSync(join(shields.home.dataDir, 'vault'))) return 0;
  const { vault } = shields;
  if (vault instanceof Error) throw vault;
  return wholeSecrets(projectIds(here).flatMap((id) => vault.list(id))).length;
}

async function sessionsHere({ openStore, harnesses, shields, here }: SummarySources): Promise<Summary['sessions']> {
  const store = await openStore();
  if (!store) return { inAll: 0, inProject: 0, running: 0 };
  const { worktree } = here;
  // The store may know the project by an earlier id, as when the folder has since become a repository.
  const { project } = (await store.worktrees()).find((known) => known.worktree === worktree) ?? here;
  const leases = new Leases(shields.home);
  const runs = await store.runs({ worktree, limit: RUNS_CONSIDERED });
  const live = runs.filter((run) => leases.isLive(run));
  return {
    inAll: await countListed(store, harnesses),
    inProject: await countListed(store, harnesses, project),
    running: live.length,
    last: await lastSession(store, worktree, runs, live),
  };
}

/** The one that `resume` would choose, unless a later one was killed in its first turn, before any of it was saved. */
async function lastSession(store: Store, worktree: string, runs: Run[], live: Run[]): Promise<LastSession | undefined> {
  const recent = await workedSessions(store, { worktree, limit: 10 });
  const session = recent.find(({ headless }) => !headless) ?? recent[0];
  for (const run of runs) {
    if (run.end || !run.attended || live.includes(run) || run.startedAt < (session?.updatedAt ?? '')) continue;
    const { sessionId: id, harness, startedAt: at, transcript } = run;
    if (sizeOf(transcript) > 0 && !(await store.session(id)))
      return { id, harness, at, state: 'killed', isUnsaved: true, openTasks: 0 };
  }
  if (!session) return undefined;

  const { id, harness, title, updatedAt: at } = session;
  const run = runs.find(({ sessionId }) => sessionId === id);
  const handoff = await store.handoff(id);
  const open = handoff?.state.tasks.filter(({ status }) => status !== 'done') ?? [];
  const state = run && live.includes(run) ? 'running' : run && (await isLeftKilled(store, run)) ? 'killed' : 'ended';
  return { id, harness, title, at, state, next: handoff?.notes?.next ?? open[0]?.title, openTasks: open.length };
}

/** For a run whose process is gone. */
async function isLeftKilled(store: Store, { sessionId, startedAt, end }: Run): Promise<boolean> {
  if (end && end.reason !== 'crash') return false;
  const receipts = await store.receipts({ from: sessionId });
  return !receipts.some(({ to, deliveredAt }) => to !== sessionId && deliveredAt >= startedAt);
}
