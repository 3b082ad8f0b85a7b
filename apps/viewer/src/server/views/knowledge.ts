import { existsSync } from 'node:fs';
import { CarryonError } from '@carryon/core';
import type { Entry } from '@carryon/memory/knowledge';
import * as z from 'zod';
import { carryonIn, id, type Source, view } from '../view.ts';

const project = z.string();

const NO_CHECKOUT =
  "No checkout of this project is left where it was worked on, so the team's entries and plans are missing, and nothing is reviewed. Start `carryon ui` in one.";

async function libraryOf(source: Source, name: string) {
  const carryon = await carryonIn(source, name);
  return { carryon, problems: existsSync(carryon.cwd) ? [] : [NO_CHECKOUT] };
}

async function review(source: Source, name: string) {
  const { carryon, problems } = await libraryOf(source, name);
  const { entries, findings } = await carryon.notes.review();
  // With no files to look at, every one that is cited would seem to be gone.
  const shown = problems.length > 0 ? [] : findings.map(({ type, subject, detail }) => ({ type, subject, detail }));
  return { notes: carryon.notes, entries, findings: shown, problems };
}

const heading = ({ id, name, title, kind, scope, status, tags, updated, number, pinned }: Entry) => ({
  id,
  name,
  title,
  kind,
  scope,
  status,
  tags,
  updated,
  number,
  pinned,
});

export const knowledge = view({ project }, async (source, query) => {
  const { entries, findings, problems } = await review(source, query.project);
  const order = (a: Entry, b: Entry) =>
    Number(b.pinned ?? 0) - Number(a.pinned ?? 0) || b.updated.localeCompare(a.updated);
  return { entries: entries.toSorted(order).map(heading), findings, problems };
});

export const entry = view({ project, id }, async (source, query) => {
  const { notes, entries, findings, problems } = await review(source, query.project);
  const found = entries.find((each) => each.id === query.id);
  if (!found)
    throw new CarryonError(
      'id-unknown',
      `No entry has the id ${query.id}.`,
      'It may have been moved, or be unreadable.',
    );
  return {
    entry: found,
    linked: (await notes.linked(found.id)).map(heading),
    targets: Object.entries(await notes.targets(found.id)),
    findings: findings.filter(({ subject }) => subject === found.id),
    problems,
  };
});

export const plans = view({ project }, async (source, query) => {
  const { carryon, problems } = await libraryOf(source, query.project);
  const listed = await carryon.plans.list();
  return { ...listed, problems: [...problems, ...listed.problems] };
});

export const plan = view({ project, id, revision: z.coerce.number().int().optional() }, async (source, query) => {
  const { plans } = await carryonIn(source, query.project);
  const { plan: found, revision } = await plans.show(query.id, query.revision);
  return { plan: found, ...revision, isCurrent: (await plans.list()).current === found.id };
});
