import { CarryonError, type Place } from '@carryon/core';
import type { Carryon } from '@carryon/engine';
import type { Archive } from '@carryon/memory';
import * as z from 'zod';

/** What every view is answered from. */
export interface Source {
  carryon: Carryon;
  archive: Archive;
  /** Where the viewer was started. */
  here: Place;
}

/** One answer that the page can ask for. Whatever it takes from the store, it masks again. */
export function view<Shape extends z.ZodRawShape, Data>(
  shape: Shape,
  load: (source: Source, query: z.infer<z.ZodObject<Shape>>) => Promise<Data>,
) {
  const query = z.object(shape);
  return { query, answer: (source: Source, given: unknown) => load(source, query.parse(given)) };
}

/** The checkout in which a project was last worked on, unless the viewer was started in one. */
export async function placeOf({ archive, here }: Source, project: string): Promise<Place> {
  if (project === here.project) return here;
  const [latest] = await archive.store.sessions({ project, limit: 1 });
  if (!latest) throw new CarryonError('id-unknown', 'There is no such project.', 'It may have been forgotten.');
  return { project, worktree: latest.worktree };
}

export const carryonIn = async (source: Source, project: string) => source.carryon.in(await placeOf(source, project));
