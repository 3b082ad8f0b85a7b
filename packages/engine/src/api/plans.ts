import { CarryonError } from '@carryon/core';
import {
  changePlan,
  contextLog,
  createPlan,
  currentPlan,
  findPlan,
  listPlans,
  type Plan,
  type PlanChange,
  type PlanScope,
  readRevision,
  splitPage,
  stepsIn,
} from '@carryon/memory/internal/knowledge';
import { catchUpUnended } from '../archive/unended.ts';
import { type Post, preparePost } from '../features/knowledge/issues/post.ts';
import { issueReference, trackerOf } from '../features/knowledge/issues/tracker.ts';
import { type Editor, saveEdited } from '../library/editor.ts';
import { planText } from '../library/views.ts';
import type { Context } from './context.ts';
import { libraryOf } from './library.ts';

export interface NewPlan {
  /** By default its issue's. */
  title?: string;
  /** Markdown, whose `- [ ]` boxes join the checklist. With no text and no steps, the `editor` is asked, if there is one. */
  text?: string;
  steps?: string[];
  /** A number or a URL. */
  issue?: string;
  scope?: PlanScope;
  editor?: Editor;
}

export interface PlanRevision {
  /** The whole plan as it now stands. Without it, the `editor` is given the last revision. */
  text?: string;
  why?: string;
  /** The steps that are no longer wanted. */
  drop?: string[];
  editor?: Editor;
}

const TEMPLATE = '## Goal\n\n## Approach\n\n## Steps\n\n- [ ] \n';

const referenceTo = (issue: string | undefined) => (issue === undefined ? undefined : issueReference(issue));

/** An `id` may also be a plan's title or the start of its name. With none, it is the plan being worked on here. */
export class PlansApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Makes a plan, and works on it here. */
  async create({ title: given = '', text, steps = [], scope = 'personal', editor, ...rest }: NewPlan): Promise<Plan> {
    const { library, services } = await libraryOf(this.context);
    const issue = referenceTo(rest.issue);
    if (!given.trim() && !issue)
      throw new CarryonError('usage', 'The plan has no title.', 'Give one, or an issue with --issue.');
    const fetched = issue && !given.trim() ? await trackerOf(services, library).view(issue) : undefined;
    const save = (final: string) => {
      const { body } = splitPage(final);
      const all = [...stepsIn(body), ...steps.map((each) => ({ text: each, state: 'pending' as const }))];
      return createPlan(library, scope, { title: fetched?.title ?? given, revisions: [body], steps: all, issue });
    };
    const body = text ?? (fetched && library.options.mask(fetched.body, true));
    const wantsEditor = body === undefined && steps.length === 0 && editor;
    return wantsEditor ? saveEdited(library, editor, TEMPLATE, save) : save(body ?? '');
  }

  /** The open ones first. `current` is the id of the one being worked on here. */
  async list(): Promise<{ plans: Plan[]; current?: string; problems: string[] }> {
    const { library } = await libraryOf(this.context);
    const { plans, problems } = listPlans(library);
    plans.sort((a, b) => Number(a.status === 'completed') - Number(b.status === 'completed'));
    return { plans, current: currentPlan(library)?.id, problems };
  }

  /** With its latest revision, or the one with this number. */
  async show(id?: string, revision?: number) {
    const { library } = await libraryOf(this.context);
    const plan = findPlan(library, id);
    return { plan, revision: readRevision(library, plan, revision), text: planText(library, plan, revision) };
  }

  /** All that has happened to a plan, and what sessions changed while they worked on it. */
  async log(id?: string) {
    const { library, services, place } = await libraryOf(this.context);
    const plan = findPlan(library, id);
    await catchUpUnended(services, place.worktree);
    return { plan, log: await contextLog(library, services.archive, plan.id) };
  }

  async change(id: string | undefined, change: PlanChange): Promise<Plan> {
    const { library } = await libraryOf(this.context);
    return changePlan(library, findPlan(library, id), { ...change, issue: referenceTo(change.issue) });
  }

  /** Adds a revision. The earlier ones are kept. */
  async revise(id: string | undefined, { text, why, drop, editor }: PlanRevision): Promise<Plan> {
    const { library } = await libraryOf(this.context);
    const plan = findPlan(library, id);
    const save = (final: string) => changePlan(library, plan, { revision: { text: splitPage(final).body, why }, drop });
    if (text?.trim() === '')
      throw new CarryonError('usage', 'The revision is empty.', 'Give the whole plan as it now stands.');
    return text === undefined ? saveEdited(library, editor, `${readRevision(library, plan).text}\n`, save) : save(text);
  }

  /** A comment on the plan's issue, which tells of its progress. Nothing is posted until its `send` is called. */
  async draftPost(id?: string, message?: string): Promise<Post> {
    const { library, services } = await libraryOf(this.context);
    return preparePost(library, trackerOf(services, library), findPlan(library, id), message);
  }
}
