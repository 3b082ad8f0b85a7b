import { renderReport } from '@carryon/autopilot';
import { describeError, type Effect, type HostEventOf, type ProcessId } from '@carryon/core';
import { endRun, reportOf, resumeRun, type Site, startRun } from './lifecycle.ts';
import type { AutopilotRun } from './runs.ts';
import { findSpec } from './spec.ts';
import { turnPrompt, USAGE } from './wording.ts';

export const CUT_OFF = 'An autopilot run in this worktree was cut off. /carryon:autopilot resume goes on with it.';
const NO_RUN = 'Autopilot has not run in this worktree.';

/** The worktree's latest run and its report so far. */
export async function autopilotStatus(site: Site) {
  const run = site.runs.latest(site.shield.place.worktree);
  if (!run) return { state: 'none', text: NO_RUN } as const;
  const report = await reportOf(site, run);
  const state = run.report ? 'ended' : site.runs.isRunning(run) ? 'running' : 'cut-off';
  const text = renderReport(report).trimEnd();
  return {
    state,
    report,
    text: state === 'cut-off' ? text.replace(/Running/, `Cut off\n\n${CUT_OFF}`) : text,
  } as const;
}

/** Its agent may be in mid-turn, and is then refused every further call. */
export async function stopAutopilot(site: Site): Promise<{ stopped: boolean; text: string }> {
  const run = site.runs.latest(site.shield.place.worktree);
  if (!run || run.report) return { stopped: false, text: 'Autopilot is not running in this worktree.' };
  const { file } = await endRun(site, run, 'stopped', { midTurn: site.runs.isRunning(run) });
  return { stopped: true, text: `Autopilot is stopped. The report is in ${file}.` };
}

/** Answers `/carryon:autopilot`. If that starts a run, the command goes on to the model as its first turn. */
export async function autopilotCommand(
  site: Site,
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
  try {
    if (args === 'status') return reply((await autopilotStatus(site)).text);
    if (args === 'stop') return reply((await stopAutopilot(site)).text);
    if (args === 'resume') return begin(await resumeRun(site, process));
    const [, loops, spec] = /^(?:(\d+)\s+)?(.+)/s.exec(args) ?? [];
    if (!spec || Number(loops) === 0) return reply(USAGE);
    const { run, warning } = await startRun(site, findSpec(spec, session.cwd), {
      loops: Number(loops) || undefined,
      process,
    });
    return begin(run, warning);
  } catch (error) {
    // Unanswered, the command would reach the model, and set it to work with no guard.
    return reply(`Autopilot was not started. ${describeError(error)}`);
  }
}
