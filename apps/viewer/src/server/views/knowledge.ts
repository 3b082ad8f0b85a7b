import { CarryonError } from '@carryon/core';
import type { Entry } from '@carryon/memory/knowledge';
import * as z from 'zod';
import { carryonIn, type Source, view } from '../view.ts';

const project = z.string();
const id = z.string().min(1);

async function review(source: Source, name: string) {
  const { notes } = await carryonIn(source, name);
  const { entries, findings } = await notes.review();
  return { notes, entries, findings: findings.map(({ type, subject, detail }) => ({ type, subject, detail })) };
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

export const knowledge = view({ project }, async (source, query) => {
  const { entries, findings } = await review(source, query.project);
  return { entries: entries.map(heading).sort((a, b) => b.updated.localeCompare(a.updated)), findings };
});

export const entry = view({ project, id }, async (source, query) => {
  const { notes, entries, findings } = await review(source, query.project);
  const found = entries.find((each) => each.id === query.id);
  if (!found)
    throw new CarryonError(
      'id-unknown',
      `No entry has the id ${query.id}.`,
      'It may have been moved, or be unreadable.',
    );
  const linked = (await notes.linked(found.id)).map(heading);
  return { entry: found, linked, findings: findings.filter(({ subject }) => subject === found.id) };
});

export const plans = view({ project }, async (source, query) => (await carryonIn(source, query.project)).plans.list());

export const plan = view({ project, id, revision: z.coerce.number().int().optional() }, async (source, query) => {
  const { plan: found, revision } = await (await carryonIn(source, query.project)).plans.show(query.id, query.revision);
  return { plan: found, ...revision };
});
