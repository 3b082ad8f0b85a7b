import { CarryonError, type Place } from '@carryon/core';
import type { Carryon } from '@carryon/engine';
import type { Archive } from '@carryon/memory';
import * as z from 'zod';
import type { Outlines } from './reading/outline.ts';

/** What every view is answered from. */
export interface Source {
  carryon: Carryon;
  archive: Archive;
  /** Where the viewer was started. */
  here: Place;
  outlines: Outlines;
}

export const id = z.string().min(1);
export const position = z.coerce.number().int().min(0);

/** One answer that the page can ask for. Whatever it takes from the store, it masks again before it cuts any of it. */
export function view<Shape extends z.ZodRawShape, Data>(
  shape: Shape,
  load: (source: Source, query: z.infer<z.ZodObject<Shape>>) => Promise<Data>,
) {
  const query = z.object(shape);
  return { query, answer: (source: Source, given: unknown) => load(source, query.parse(given)) };
}

/** The carryon of a project's checkout. */
export async function carryonIn({ carryon }: Source, project: string): Promise<Carryon> {
  const place = await carryon.history.checkout(project);
  if (place) return carryon.in(place);
  throw new CarryonError('id-unknown', 'There is no such project.', 'It may have been forgotten.');
}

export const isUnknown = (error: unknown): error is CarryonError =>
  CarryonError.is(error) && error.code === 'id-unknown';

/** For a promise's `catch`. */
export function unlessUnknown(error: unknown): undefined {
  if (isUnknown(error)) return undefined;
  throw error;
}

/**
 * The last step of every answer, for what no view takes for text: the name of a folder, an error's message. It goes
 * by the checkout of the project that was asked about, which may know secrets that a session's own worktree did not.
 */
export async function concealed<T>(source: Source, query: Record<string, string>, answer: T): Promise<T> {
  const { carryon, archive } = source;
  const project = query.project || (await archive.store.session(query.id ?? ''))?.project;
  const place = project === undefined ? undefined : await carryon.history.checkout(project);
  return (place ? carryon.in(place) : carryon).shield.conceal(answer);
}
