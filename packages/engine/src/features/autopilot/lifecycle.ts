import { relative, sep } from 'node:path';
import {
  type Limits,
  NO_PROGRESS,
  preflight,
  type Report,
  renderReport,
  renewedLimits,
  type StopReason,
} from '@carryon/autopilot/internal';
import { CarryonError, type ProcessId } from '@carryon/core';
import { loadConfig } from '../../config/load.ts';
import type { ProjectShield } from '../../secrets/project-shield.ts';
import { dirtyPaths } from '../../snapshot/repository.ts';
import { RunFolder } from './folder.ts';
import { commitsSince, describeCheckout, fingerprint } from './repository.ts';
import type { AutopilotRun, AutopilotRuns } from './runs.ts';
import { FOLDER, findSpec } from './spec.ts';

/** What a run's start and end work with. The shield is that of the run's worktree. */
export interface RunScope {
  runs: AutopilotRuns;
  shield: ProjectShield;
}

function limitsOf({ shield }: RunScope, loops: number | undefined): Limits {
  const { idleTurns, hours, tokens, retries, retrySeconds, ...settings } = shield.setup.config.autopilot;
  return { loops: loops ?? settings.loops, idleTurns, hours, tokens, retries, retrySeconds };
}

function refuseIfUnfit({ runs, shield }: RunScope): void {
  // The defaults that stand in for broken settings have none of the user's limits.
  const { problem } = loadConfig(runs.home.configFile);
  if (problem) throw problem;
  const run = runs.latest(shield.place.worktree);
  if (run && runs.isRunning(run))
    throw new CarryonError(
      'autopilot-running',
      'Autopilot is already running in this worktree.',
      '`carryon autopilot stop` ends it.',
    );
}

const REMEDIES = {
  'protected-branch': 'Switch to a new branch',
  'detached-head': 'Switch to a new branch',
  'dirty-tree': 'Commit or stash them',
};
const WORKTREE_OFFER = '`carryon autopilot start --worktree SPEC` makes a worktree and starts there.';

/** Refuses a checkout that is not fit for a run. A resumed run's uncommitted work is its own. */
async function checkedOut({ shield }: RunScope, isDirty: (path: string) => boolean) {
  const checkout = await describeCheckout(shield.place.worktree);
  const { refusal, warning } = preflight(
    { ...checkout, dirty: checkout.dirty.filter(isDirty) },
    shield.setup.config.autopilot.protectedBranches,
  );
  if (refusal)
    throw new CarryonError(
      `autopilot-${refusal.code}`,
      refusal.cause,
      `${REMEDIES[refusal.code]}. Or ${WORKTREE_OFFER}`,
    );
  return { ...checkout, warning: warning && `${warning} Next time, ${WORKTREE_OFFER}` };
}

/** With no `process`, the run waits for a harness to resume it. */
export async function startRun(
  scope: RunScope,
  spec: string,
  { loops, process }: { loops?: number; process?: ProcessId },
) {
  const { project, worktree } = scope.shield.place;
  refuseIfUnfit(scope);
  const inside = relative(worktree, spec).replaceAll(sep, '/');
  const {
    head,
    branch = '',
    warning,
  } = await checkedOut(scope, (path) => path !== inside && !path.startsWith(`${FOLDER}/`));
  if (inside.startsWith(`${FOLDER}/`))
    throw new CarryonError('autopilot-spec', `Each run starts with an empty ${FOLDER}.`, 'Keep the spec elsewhere.');
  await new RunFolder(worktree).prepare(spec, true);
  const id = new Date().toISOString();
  const run = scope.runs.save({
    version: 1,
    id,
    project,
    worktree,
    spec,
    branch,
    base: head,
    process,
    limits: limitsOf(scope, loops),
    deny: scope.shield.setup.config.guard.deny,
    progress: NO_PROGRESS,
    countedAt: id,
    fingerprint: await fingerprint(worktree),
  });
  return { run, warning };
}

/** A run that was killed goes on within its limits. One that halted is given them again. */
export async function resumeRun(scope: RunScope, process?: ProcessId): Promise<AutopilotRun> {
  refuseIfUnfit(scope);
  const latest = scope.runs.latest(scope.shield.place.worktree);
  if (!latest || latest.report?.end?.reason === 'done')
    throw new CarryonError(
      'autopilot-no-run',
      'There is no unfinished run in this worktree.',
      'Start one with a spec.',
    );
  const { report, ...run } = latest;
  const { branch = '' } = await checkedOut(scope, () => false);
  await new RunFolder(run.worktree).prepare(findSpec(run.spec, run.worktree), false);
  const progress = { ...run.progress, idleTurns: 0, failures: 0 };
  const limits = report ? renewedLimits(progress, limitsOf(scope, undefined)) : run.limits;
  const { deny } = scope.shield.setup.config.guard;
  return scope.runs.save({ ...run, branch, process, progress, limits, deny, countedAt: new Date().toISOString() });
}

/** The report as it stands, masked. */
export async function reportOf({ runs, shield }: RunScope, run: AutopilotRun, end?: Report['end']): Promise<Report> {
  if (run.report) return run.report;
  const folder = new RunFolder(run.worktree);
  return shield.mask('autopilot')({
    spec: run.spec,
    branch: run.branch,
    progress: (runs.isRunning(run) ? runs.current(run) : run).progress,
    end,
    commits: await commitsSince(run.worktree, run.base),
    // The run may be ending because git fails.
    uncommitted: await dirtyPaths(run.worktree).catch(() => []),
    tasks: folder.read('TASKS.md'),
    questions: folder.read('QUESTIONS.md'),
    summary: folder.read('DONE.md') + folder.read('HALTED.md'),
    refused: runs.refusals(run),
  });
}

/** Ends a run, and leaves its report in the worktree. In mid-turn its harness stays bound, so that the guard holds. */
export async function endRun(
  scope: RunScope,
  run: AutopilotRun,
  reason: StopReason,
  { detail = '', midTurn = false } = {},
) {
  const report = await reportOf(scope, run, { reason, detail: detail || undefined });
  scope.runs.save({ ...run, progress: report.progress, report, process: midTurn ? run.process : undefined });
  const folder = new RunFolder(run.worktree);
  folder.setAside(['DONE.md', 'HALTED.md']);
  const name = reason === 'done' ? 'DONE.md' : 'HALTED.md';
  folder.write(name, renderReport(report));
  return { report, file: `${FOLDER}/${name}` };
}
