import { CarryonError, type Place } from '@carryon/core';
import type { Services } from '@carryon/engine';
import * as z from 'zod';

export interface Scene {
  services: Services;
  here: Place;
}

/** One answer that the page can ask for. Whatever it takes from the store, it masks again. */
export function view<Shape extends z.ZodRawShape, Data>(
  shape: Shape,
  load: (scene: Scene, query: z.infer<z.ZodObject<Shape>>) => Promise<Data>,
) {
  const query = z.object(shape);
  return { query, answer: (scene: Scene, given: unknown) => load(scene, query.parse(given)) };
}

/** The checkout in which a project was last worked on, unless the viewer was started in one. */
export async function placeOf({ services, here }: Scene, project: string): Promise<Place> {
  if (project === here.project) return here;
  const [latest] = await services.archive.store.sessions({ project, limit: 1 });
  if (!latest) throw new CarryonError('id-unknown', 'There is no such project.', 'It may have been forgotten.');
  return { project, worktree: latest.worktree };
}
