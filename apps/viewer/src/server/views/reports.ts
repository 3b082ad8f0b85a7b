import * as z from 'zod';
import { carryonIn, view } from '../view.ts';

export const shield = view({ project: z.string() }, async (source, { project }) =>
  (await carryonIn(source, project)).shield.secrets(),
);

/** The latest run first. */
export const autopilot = view({ project: z.string() }, async (source, { project }) => {
  const runs = await (await carryonIn(source, project)).autopilot.runs();
  return runs.map(({ report, ...run }) => ({ ...run, reason: report.end?.reason }));
});
