import type { Baton, Declaration, Place, StoreTotals } from '@carryon/core';
import { countListed } from '../archive/sessions.ts';
import { featuresOff } from '../config/switches.ts';
import { type TeamStatus, teamStatus } from '../features/team/status.ts';
import { scrubStatus } from '../scrub/scrub.ts';
import type { JobName } from '../services/jobs.ts';
import type { Services } from '../services/services.ts';
import { sizeOfStore } from '../system/files.ts';
import { isDisabled } from '../system/home.ts';
import { Leases } from '../system/leases.ts';
import { type InstallState, installStateOf } from './installation.ts';

export interface HarnessStatus extends InstallState {
  /** How its last session was attached. */
  mode?: string;
  capabilities?: Declaration;
  /** That was not its usual way. */
  isFallback: boolean;
}

export interface Status {
  disabled: boolean;
  featuresOff: string[];
  harnesses: HarnessStatus[];
  /** `bytes` is 0 for a store that is no file of ours. */
  store: StoreTotals & { path: string; bytes: number };
  /** The jobs that have something left to do, in words. */
  jobs: { name: JobName; title: string; left: string }[];
  /** Whether the archive is being masked again, or else when all of it is next read for new secrets. */
  masking: { isUnderWay: boolean; dueAt?: string };
  /** The model, if search by meaning is on. */
  embedder?: string;
  team?: TeamStatus;
  project: { id: string; worktree: string; sessions: number };
  live: { sessionId: string; harness: string; mode: string }[];
  /** The latest batons that were delivered in this worktree. */
  receipts: Omit<Baton, 'text'>[];
}

export async function gatherStatus(services: Services, { project, worktree }: Place): Promise<Status> {
  const { store } = services.archive;
  const { storeFile } = services.shields.home;
  const place = { project, worktree };
  const jobs = (await services.jobs.all()).map(async (job) => {
    const left = await job.left(services, place);
    return left ? [{ name: job.name, title: job.title, left }] : [];
  });
  return {
    disabled: isDisabled(services.env),
    featuresOff: featuresOff(services.config),
    harnesses: await harnessStatuses(services, worktree),
    store: { path: storeFile, bytes: sizeOfStore(storeFile), ...(await store.totals()) },
    jobs: (await Promise.all(jobs)).flat(),
    masking: scrubStatus(services, place),
    embedder: services.embedder && services.config.memory.embedder?.model,
    team: await teamStatus(services, place),
    project: { id: project, worktree, sessions: await countListed(store, services.harnesses, project) },
    live: (await store.runs({ worktree, limit: 100 }))
      .filter((run) => new Leases(services.shields.home).isLive(run))
      .map(({ sessionId, harness, mode }) => ({ sessionId, harness, mode })),
    receipts: (await store.receipts({ worktree, limit: 10 })).map(({ text: _, ...receipt }) => receipt),
  };
}

async function harnessStatuses({ archive, harnesses, env }: Services, worktree: string): Promise<HarnessStatus[]> {
  const latestRuns = await archive.store.runs({ limit: 100 });
  return Promise.all(
    harnesses.map(async (harness) => {
      const { name, declarations } = harness;
      const mode = latestRuns.find((run) => run.harness === name)?.mode;
      const capabilities = declarations.find((each) => each.mode === mode) ?? declarations.at(0);
      const isFallback = harness.fallbackRemedy !== undefined && capabilities !== declarations.at(0);
      return { ...(await installStateOf(harness, env, worktree)), mode, capabilities, isFallback };
    }),
  );
}
