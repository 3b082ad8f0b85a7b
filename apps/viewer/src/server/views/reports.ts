import { renderReport } from '@carryon/autopilot';
import { AutopilotRuns, listPlaceholders, reportOf } from '@carryon/engine/internal';
import * as z from 'zod';
import { placeOf, view } from '../view.ts';

export const shield = view({ project: z.string() }, async (scene, { project }) => {
  const { shields } = scene.services;
  return listPlaceholders(shields, await shields.of(await placeOf(scene, project)));
});

/** The latest run first. */
export const autopilot = view({ project: z.string() }, async ({ services: { shields, archive } }, { project }) => {
  const runs = new AutopilotRuns(shields.home);
  const reports = runs
    .all()
    .filter((run) => run.project === project)
    .map(async (run) => {
      const report = await archive.masked(await reportOf({ runs, shield: await shields.of(run) }, run), run);
      return { id: run.id, branch: run.branch, reason: report.end?.reason, markdown: renderReport(report) };
    });
  return (await Promise.all(reports)).reverse();
});
