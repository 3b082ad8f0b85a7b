import { CarryonError, oneLine } from '@carryon/core';
import { interpret } from '../entries/entry.ts';
import { slugOf, textOf } from '../files/fields.ts';
import { sectionsOf } from '../files/markdown.ts';
import { parsePage, refuseConflict } from '../files/page.ts';
import { readEach } from '../files/shelf.ts';
import type { Library, PlanScope } from '../library.ts';
import { numberedChecklist, type Step, stepsIn } from './checklist.ts';
import { currentPlanId } from './log.ts';

export const PLAN_STATUSES = ['active', 'paused', 'completed'] as const;
export const COVER = 'README.md';
export const CHECKLIST = 'checklist.md';

/** A plan's folder as it was read, masked. */
export interface Plan {
  /** Its scope and its folder's name, as in `team:move-to-oauth`. */
  id: string;
  scope: PlanScope;
  name: string;
  path: string;
  title: string;
  status: (typeof PLAN_STATUSES)[number];
  author?: string;
  created: string;
  updated: string;
  /** The number or URL of its issue. */
  issue?: string;
  source?: string;
  /** The number of the latest revision. */
  revision: number;
  steps: Step[];
  /** For whoever takes it up next, the oldest first. */
  notes: { title: string; text: string }[];
}

export const revisionFile = (name: string, revision: number) => `${name}/plan-v${revision}.md`;

export function readPlan(library: Library, scope: PlanScope, folder: string): Plan {
  const shelf = library.plans[scope];
  const cover = shelf.readIfPresent(`${folder}/${COVER}`) ?? '';
  const name = shelf.shown(folder, cover);
  const checklist = `${folder}/${CHECKLIST}`;
  const { fields, body } = parsePage(cover, shelf.shownPath(`${name}/${COVER}`));
  const { entry } = interpret({ fields, body }, name, shelf.stat(folder)?.mtime ?? library.now());
  const boxes = shelf.readIfPresent(checklist) ?? '';
  refuseConflict(boxes, shelf.shownPath(checklist));
  const masked = (text: string | undefined) => text && shelf.mask(text);
  const status = textOf(fields.status)
    ?.toLowerCase()
    .replace(/^(?:done|complete)$/, 'completed');
  const revisions = shelf.files(folder).map((file) => Number(/\/plan-v(\d+)\.md$/.exec(file)?.[1] ?? 0));
  return {
    id: `${scope}:${name}`,
    scope,
    name,
    path: shelf.shownPath(name),
    title: shelf.mask(entry.title),
    status: PLAN_STATUSES.find((each) => each === status) ?? 'active',
    author: masked(entry.author),
    created: entry.created,
    updated: entry.updated,
    issue: masked(textOf(fields.issue)),
    source: masked(entry.source),
    revision: Math.max(0, ...revisions),
    steps: stepsIn(shelf.mask(boxes)),
    notes: sectionsOf(shelf.mask(body)).filter(({ text }) => text),
  };
}

/** A plan's checklist as it is shown, masked. */
export function readChecklist(library: Library, { scope, name }: Plan): string {
  const shelf = library.plans[scope];
  return numberedChecklist(shelf.mask(shelf.readIfPresent(`${name}/${CHECKLIST}`) ?? ''));
}

/** One revision's text, masked, and why it was made. */
export function readRevision(library: Library, plan: Plan, revision = plan.revision) {
  if (plan.revision === 0) return { revision: 0, text: '' };
  const shelf = library.plans[plan.scope];
  const file = revisionFile(plan.name, revision);
  if (!shelf.stat(file))
    throw new CarryonError('id-unknown', `${plan.id} has no revision ${revision}.`, `Its latest is ${plan.revision}.`);
  const { fields, body } = parsePage(shelf.read(file), shelf.shownPath(file));
  const why = textOf(fields.why);
  return { revision, why: why && shelf.mask(why), text: shelf.mask(body).trim() };
}

function planFolders(library: Library, scopes: readonly PlanScope[] = ['personal', 'team']) {
  return scopes.flatMap((scope) => {
    const shelf = library.plans[scope];
    const names = shelf.files().flatMap((file) => /^([^/]+)\//.exec(file)?.[1] ?? []);
    return [...new Set(names)].map((name) => ({ scope, name: shelf.shown(name) }));
  });
}

/** The latest updated first. */
export function listPlans(library: Library, scopes?: readonly PlanScope[]) {
  const { values, problems } = readEach(planFolders(library, scopes), ({ scope, name }) =>
    readPlan(library, scope, name),
  );
  return { plans: values.sort((a, b) => b.updated.localeCompare(a.updated)), problems };
}

/** The plan that this worktree was last set to work on, while that is active. A teammate's active plan is not it. */
export function currentPlan(library: Library): Plan | undefined {
  const id = currentPlanId(library);
  const folders = id === undefined ? [] : planFolders(library).filter(({ scope, name }) => `${scope}:${name}` === id);
  return readEach(folders, ({ scope, name }) => readPlan(library, scope, name)).values.find(
    ({ status }) => status === 'active',
  );
}

/** Takes an id, a name or its start, or a title. With none: the current plan, or else the only open one. */
export function findPlan(library: Library, wanted?: string): Plan {
  if (wanted === undefined) {
    const { plans, problems } = listPlans(library);
    const open = plans.filter(({ status }) => status !== 'completed');
    const plan = currentPlan(library) ?? (open.length === 1 && problems.length === 0 ? open[0] : undefined);
    if (plan) return plan;
    const message = problems[0] ?? 'No plan is being worked on here.';
    throw new CarryonError('id-unknown', message, 'Name one from `carryon plan list`, or make one with `plan new`.');
  }
  const { shown } = library.plans.personal;
  const folders = planFolders(library);
  const exact = folders.filter(
    ({ scope, name }) => [`${scope}:${name}`, name].includes(shown(wanted)) || name === shown(slugOf(wanted)),
  );
  const [match, ...others] = exact.length > 0 ? exact : folders.filter(({ name }) => wanted && name.startsWith(wanted));
  if (match && others.length === 0) return readPlan(library, match.scope, match.name);
  const [code, which] = match ? ['id-ambiguous', 'Several plans are'] : ['id-unknown', 'No plan is'];
  throw new CarryonError(code, `${which} called "${oneLine(wanted, 100)}".`, '`carryon plan list` gives the ids.');
}

export const progressOf = ({ steps }: Plan) =>
  `${steps.filter(({ state }) => state === 'done').length}/${steps.length}`;
