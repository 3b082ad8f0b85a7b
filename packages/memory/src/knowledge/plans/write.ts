import { CarryonError } from '@carryon/core';
import { freeName, slugOf } from '../files/fields.ts';
import { singleLine } from '../files/markdown.ts';
import { editPage, type Page, parsePage, withMaskedFields, writePage } from '../files/page.ts';
import type { Shelf } from '../files/shelf.ts';
import type { Library, PlanScope } from '../library.ts';
import { findStep, type Step, stepsIn, withStates, withSteps } from './checklist.ts';
import { currentPlanId, logPlan } from './log.ts';
import { CHECKLIST, COVER, listPlans, type Plan, progressOf, readPlan, revisionFile } from './plan.ts';

export interface NewPlan
  extends Partial<Pick<Plan, 'status' | 'author' | 'issue' | 'created' | 'updated' | 'source' | 'notes'>> {
  title: string;
  /** The text of each revision. A plan that is made here has one. */
  revisions: string[];
  /** By default, the boxes in its text. */
  steps?: Pick<Step, 'state' | 'text'>[];
  /** The whole text of the checklist, in place of `steps`. */
  checklist?: string;
}

/** Steps are named by their numbers, or by words that only they hold. */
export interface PlanChange extends Partial<Record<'start' | 'done' | 'reopen' | 'drop' | 'add', string[]>> {
  /** By default, a change makes a paused plan active again. */
  status?: Plan['status'];
  /** A new revision. Boxes in its text that the checklist lacks are added. */
  revision?: { text: string; why?: string };
  /** For whoever takes the plan up next. It goes in the plan's folder. */
  note?: string;
  /** For the context log, which stays outside the checkout. */
  reasoning?: string;
  issue?: string;
}

const EMPTY_CHECKLIST = '# Checklist\n';

const pageOn = (shelf: Shelf, page: Page) => withMaskedFields(writePage(page), shelf.root, shelf.mask);

/** A note's own headings go down, so that they do not start another note. */
const noteText = (title: string, text: string) => `## ${title}\n\n${text.trim().replace(/^#{1,2} /gm, '### ')}`;

/** Makes a plan's folder. Unless it comes from another tool, this worktree is then at work on it. */
export function createPlan(library: Library, scope: PlanScope, given: NewPlan): Promise<Plan> {
  const {
    revisions,
    status = 'active',
    issue,
    source,
    author = source ? undefined : library.options.author,
    notes = [],
    created = library.today(),
    updated = created,
  } = given;
  const shelf = library.plans[scope];
  const title = singleLine(shelf.mask(given.title));
  if (!title) throw new CarryonError('usage', 'The title is empty.', 'Say in a line what the plan is for.');
  return library.writing(() => {
    const name = freeName(slugOf(title), (each) => shelf.stat(each) !== undefined);
    for (const [index, body] of revisions.entries())
      shelf.write(revisionFile(name, index + 1), pageOn(shelf, { fields: { title, created }, body }));
    const steps = given.steps ?? stepsIn(revisions.at(-1) ?? '');
    shelf.write(`${name}/${CHECKLIST}`, given.checklist ?? withSteps(EMPTY_CHECKLIST, steps));
    const fields = { title, status, author, created, updated, issue, source };
    const body = notes.map((note) => noteText(note.title, note.text)).join('\n\n');
    shelf.write(`${name}/${COVER}`, pageOn(shelf, { fields, body }));
    if (!source) logPlan(library, `${scope}:${name}`, 'start');
    writeIndex(library, scope);
    return readPlan(library, scope, name);
  });
}

/** Every change to a plan. Nothing is written unless all the steps that it names exist. No revision is ever rewritten. */
export function changePlan(library: Library, { scope, name, id }: Plan, change: PlanChange): Promise<Plan> {
  const shelf = library.plans[scope];
  const { status = 'active', revision, note, reasoning, issue, add = [] } = change;
  return library.writing(() => {
    const plan = readPlan(library, scope, name);
    if (plan.status === 'completed' && change.status !== 'active')
      throw new CarryonError('plan-completed', `${id} is completed.`, '`carryon plan resume` opens it again.');
    const states = statesFor(plan, change);
    const today = library.today();

    if (revision) {
      const fields = { title: plan.title, created: today, why: revision.why && singleLine(revision.why) };
      shelf.write(revisionFile(name, plan.revision + 1), pageOn(shelf, { fields, body: revision.text }));
    }
    const steps = [...stepsIn(revision?.text ?? ''), ...add.map((text) => ({ text, state: 'pending' as const }))];
    const added = steps.map((step) => ({ ...step, text: shelf.mask(step.text) }));
    shelf.update(`${name}/${CHECKLIST}`, (present = EMPTY_CHECKLIST) =>
      withStates(withSteps(present, added, shelf.mask), states, shelf.mask),
    );
    shelf.update(`${name}/${COVER}`, (present = '') => {
      const path = shelf.shownPath(`${name}/${COVER}`);
      const heading = `${{ active: 'Note', paused: 'Paused', completed: 'Completed' }[status]}, ${today}`;
      const body = note && `${parsePage(present, path).body.trimEnd()}\n\n${noteText(heading, note)}`.trimStart();
      return editPage(present, path, {
        fields: { status, updated: today, ...(issue && { issue }) },
        body: body || undefined,
      });
    });

    if (reasoning) logPlan(library, id, 'reasoning', reasoning);
    if (status !== 'active') logPlan(library, id, 'stop');
    else if (currentPlanId(library) !== id) logPlan(library, id, 'start');
    writeIndex(library, scope);
    return readPlan(library, scope, name);
  });
}

function statesFor({ steps }: Plan, { reopen = [], start = [], done = [], drop = [] }: PlanChange) {
  const named = (state: Step['state'] | 'dropped', wanted: string[]) =>
    wanted.map((each) => [findStep(steps, each).number, state] as const);
  return new Map([
    ...named('pending', reopen),
    ...named('active', start),
    ...named('done', done),
    ...named('dropped', drop),
  ]);
}

const cell = (text: string) => text.replace(/[\\|[\]<`*_]/g, '\\$&');

function writeIndex(library: Library, scope: PlanScope): void {
  const { plans } = listPlans(library, [scope]);
  const row = (plan: Plan) => {
    const link = `[${cell(plan.title)}](<${encodeURIComponent(plan.name)}/${COVER}>)`;
    return `| ${link} | ${plan.status} | ${progressOf(plan)} | ${cell(plan.issue ?? '')} | ${plan.updated} |`;
  };
  const table = (heading: string, isCompleted: boolean) => {
    const chosen = plans.filter(({ status }) => (status === 'completed') === isCompleted);
    const rows = chosen.sort((a, b) => a.name.localeCompare(b.name)).map(row);
    const head = ['| Plan | Status | Steps | Issue | Updated |', '|---|---|---|---|---|'];
    return `## ${heading}\n\n${rows.length > 0 ? [...head, ...rows].join('\n') : 'None.'}\n`;
  };
  const title = '# Plans\n\n<!-- carryon writes this page again whenever a plan changes. -->\n';
  library.plans[scope].update(COVER, () => [title, table('Active', false), table('Completed', true)].join('\n'));
}
