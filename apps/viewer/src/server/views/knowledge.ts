import { CarryonError } from '@carryon/core';
import { openLibrary, reviewOptions } from '@carryon/engine/internal/knowledge';
import {
  type Entry,
  findPlan,
  graphOf,
  listPlans,
  readRevision,
  reviewHealth,
} from '@carryon/memory/internal/knowledge';
import * as z from 'zod';
import { placeOf, type Scene, view } from '../view.ts';

const project = z.string();
const id = z.string().min(1);

const libraryOf = async (scene: Scene, name: string) => openLibrary(scene.services, await placeOf(scene, name));

async function review(scene: Scene, name: string) {
  const library = await libraryOf(scene, name);
  const { entries, findings } = await reviewHealth(library, reviewOptions(scene.services, library));
  return { library, entries, findings: findings.map(({ type, subject, detail }) => ({ type, subject, detail })) };
}

const heading = ({ id, name, title, kind, scope, status, tags, updated }: Entry) => ({
  id,
  name,
  title,
  kind,
  scope,
  status,
  tags,
  updated,
});

export const knowledge = view({ project }, async (scene, query) => {
  const { entries, findings } = await review(scene, query.project);
  return { entries: entries.map(heading).sort((a, b) => b.updated.localeCompare(a.updated)), findings };
});

export const entry = view({ project, id }, async (scene, query) => {
  const { library, entries, findings } = await review(scene, query.project);
  const found = entries.find((each) => each.id === query.id);
  if (!found)
    throw new CarryonError(
      'id-unknown',
      `No entry has the id ${query.id}.`,
      'It may have been moved, or be unreadable.',
    );
  const linked = [...(graphOf(library, entries).neighbours.get(found) ?? [])].map(heading);
  return { entry: found, linked, findings: findings.filter(({ subject }) => subject === found.id) };
});

export const plans = view({ project }, async (scene, query) => listPlans(await libraryOf(scene, query.project)));

export const plan = view({ project, id, revision: z.coerce.number().int().optional() }, async (scene, query) => {
  const library = await libraryOf(scene, query.project);
  const found = findPlan(library, query.id);
  return { plan: found, ...readRevision(library, found, query.revision) };
});
