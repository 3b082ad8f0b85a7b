import { type Report, renderReport } from '@carryon/autopilot';
import type { Effect, HostEventOf, ProcessId } from '@carryon/core';
import { endRun, type RunScope, reportOf, resumeRun, startRun } from './lifecycle.ts';
import type { AutopilotRun, AutopilotRuns } from './runs.ts';
import { findSpec } from './spec.ts';
import { turnPrompt, USAGE } from './wording.ts';

export const CUT_OFF =
  'An autopilot run in this worktree was cut off. To go on with it, type /carryon:autopilot resume.';
const NO_RUN = 'Autopilot has not run in this worktree.';

/** The worktree's latest run and its report so far. */
export async function autopilotStatus(scope: RunScope) {
  const run = scope.runs.latest(scope.shield.place.worktree);
  if (!run) return { state: 'none', text: NO_RUN } as const;
  const report = await reportOf(scope, run);
  const { state, markdown } = describeRun(scope.runs, run, report);
  return { state, report, text: markdown.trimEnd() };
}

/** A run that has no end is running only while its harness is. */
export function describeRun(runs: AutopilotRuns, run: AutopilotRun, report: Report) {
  const state = run.report ? 'ended' : runs.isRunning(run) ? 'running' : 'cut-off';
  const text = renderReport(report);
  return { state, markdown: state === 'cut-off' ? text.replace(/Running/, `Cut off\n\n${CUT_OFF}`) : text } as const;
}

/** Its agent may be in mid-turn, and is then refused every further call. */
export async function stopAutopilot(scope: RunScope): Promise<{ stopped: boolean; text: string }> {
  const run = scope.runs.latest(scope.shield.place.worktree);
  if (!run || run.report) return { stopped: false, text: 'Autopilot is not running in this worktree.' };
  const { file } = await endRun(scope, run, 'stopped', { midTurn: scope.runs.isRunning(run) });
  return { stopped: true, text: `Autopilot is stopped. The report is in ${file}.` };
}

/** Answers `/carryon:autopilot`. If that starts a run, the command goes on to the model as its first turn. */
export async function autopilotCommand(
  scope: RunScope,
  { args, session }: HostEventOf<'command'>,
  process: ProcessId,
): Promise<Effect[]> {
  const reply = (text: string): Effect[] => [{ type: 'reply', text }];
  const begin = (run: AutopilotRun, warning = ''): Effect[] => [
    { type: 'inject', text: turnPrompt(run) },
    {
      type: 'notify',
      text: `Autopilot is on, for up to ${run.limits.loops - run.progress.loops} loops. Type anything to end it. ${warning}`.trim(),
    },
  ];
  if (args === 'status') return reply((await autopilotStatus(scope)).text);
  if (args === 'stop') return reply((await stopAutopilot(scope)).text);
  if (args === 'resume') return begin(await resumeRun(scope, process));
  const [, loops, spec] = /^(?:(\d+)\s+)?(.+)/s.exec(args) ?? [];
  if (!spec || Number(loops) === 0) return reply(USAGE);
  const { run, warning } = await startRun(scope, findSpec(spec, session.cwd), {
    loops: Number(loops) || undefined,
    process,
  });
  return begin(run, warning);
}
