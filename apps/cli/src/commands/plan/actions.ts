import { catchUp, type Services } from '@carryon/engine/internal';
import { issueReference, planText, preparePost, trackerOf } from '@carryon/engine/internal/knowledge';
import {
  changePlan,
  contextLog,
  createPlan,
  currentPlan,
  findPlan,
  type Library,
  listPlans,
  type Plan,
  type PlanChange,
  type PlanScope,
  progressOf,
  readRevision,
  splitPage,
  stepsIn,
} from '@carryon/memory/internal/knowledge';
import { usageError } from '../../arguments.ts';
import { agreed } from '../../ask.ts';
import { editorCommand, givenText, inEditor } from '../../editor.ts';
import { reportHistory } from '../../history-output.ts';
import { withLibrary } from '../../library.ts';
import { count, localTime, remark, report, table } from '../../output.ts';

interface Json {
  json?: boolean;
}

interface Text {
  body?: string;
  file?: string;
}

const TEMPLATE = '## Goal\n\n## Approach\n\n## Steps\n\n- [ ] \n';

function reportPlan(plan: Plan, json: boolean | undefined): void {
  const open = plan.steps.filter(({ state }) => state !== 'done');
  const next = open.find(({ state }) => state === 'active') ?? open[0];
  const lines = [
    `${plan.id} is ${plan.status}, at revision ${plan.revision}, with ${progressOf(plan)} steps done.`,
    ...(plan.status === 'completed'
      ? open.map(({ number, text }) => `Left open: ${number}. ${text}`)
      : [next && `Next: ${next.number}. ${next.text}`]),
    plan.scope === 'team' && `Commit ${plan.path} and the index beside it to share that.`,
  ];
  report(json, { plan }, () => lines.filter(Boolean).join('\n'));
}

export function create(typed: string, flags: Json & Text & { step?: string[]; issue?: string; scope?: PlanScope }) {
  return withLibrary(async (library, services) => {
    const { step = [], scope = 'personal', json } = flags;
    const issue = flags.issue === undefined ? undefined : issueReference(flags.issue);
    if (!typed.trim() && !issue) throw usageError('The plan has no title.', 'Give one, or an issue with --issue.');
    const fetched = issue && !typed.trim() ? await trackerOf(services, library).view(issue) : undefined;
    const title = fetched?.title ?? typed;
    const save = (text: string) => {
      const { body } = splitPage(text);
      const steps = [...stepsIn(body), ...step.map((each) => ({ text: each, state: 'pending' as const }))];
      return createPlan(library, scope, { title, revisions: [body], steps, issue });
    };
    const given = (await givenText(flags)) ?? (fetched && library.options.mask(fetched.body, true));
    const wantsEditor = given === undefined && step.length === 0 && (await editorCommand()) !== undefined;
    reportPlan(await (wantsEditor ? inEditor(library, TEMPLATE, save) : save(given ?? '')), json);
  });
}

export function list({ json }: Json): Promise<void> {
  return withLibrary(async (library, services) => {
    const { plans, problems } = listPlans(library);
    plans.sort((a, b) => Number(a.status === 'completed') - Number(b.status === 'completed'));
    for (const problem of problems) remark(`carryon: ${problem}`);
    const current = currentPlan(library)?.id;
    const rows = plans.map((plan) => [
      plan.id,
      plan.id === current ? 'active here' : plan.status,
      progressOf(plan),
      plan.updated,
      plan.issue ? `${plan.title} (issue ${plan.issue})` : plan.title,
    ]);
    const head = ['ID', 'STATUS', 'STEPS', 'UPDATED', 'TITLE'];
    const text = rows.length > 0 ? table([head, ...rows]) : 'No plans. `carryon plan new` makes one.';
    await reportHistory(services, json, { plans, current, problems }, { text, ids: plans.map(({ id }) => id) });
  });
}

export function show(id: string | undefined, { revision, log, json }: Json & { revision?: number; log?: boolean }) {
  return withLibrary(async (library, services) => {
    const plan = findPlan(library, id);
    const { text, ...data } = log
      ? await logOf(library, services, plan)
      : { text: planText(library, plan, revision), revision: readRevision(library, plan, revision) };
    await reportHistory(services, json, { plan, ...data }, { text, ids: [plan.id] });
  });
}

async function logOf(library: Library, services: Services, plan: Plan) {
  const runs = await services.archive.store.runs({ worktree: library.options.worktree, limit: 20 });
  for (const run of runs.filter(({ end }) => !end)) await catchUp(services, run);
  const log = await contextLog(library, services.archive, plan.id);
  const lines = log.map(
    ({ type, at, text }) => `${localTime(at)}  ${type === 'edits' ? `Changed ${text.replaceAll('\n', ', ')}` : text}`,
  );
  return { log, text: lines.join('\n') || 'Nothing has happened yet.' };
}

export function change(id: string | undefined, { json, ...wanted }: Json & PlanChange): Promise<void> {
  if (Object.keys(wanted).length === 0)
    throw usageError('There is nothing to change.', 'Give an option such as --done.');
  return withLibrary(async (library) => {
    const issue = wanted.issue === undefined ? undefined : issueReference(wanted.issue);
    reportPlan(await changePlan(library, findPlan(library, id), { ...wanted, issue }), json);
  });
}

export function revise(id: string | undefined, flags: Json & Text & { why?: string; drop?: string[] }): Promise<void> {
  return withLibrary(async (library) => {
    const { why, drop, json } = flags;
    const plan = findPlan(library, id);
    const save = (text: string) => changePlan(library, plan, { revision: { text: splitPage(text).body, why }, drop });
    const given = await givenText(flags);
    if (given?.trim() === '') throw usageError('The revision is empty.', 'Give the whole plan as it now stands.');
    const last = `${readRevision(library, plan).text}\n`;
    reportPlan(await (given === undefined ? inEditor(library, last, save) : save(given)), json);
  });
}

export function post(id: string | undefined, flags: Json & { message?: string; dryRun?: boolean; yes?: boolean }) {
  return withLibrary(async (library, services) => {
    const { message, dryRun, yes, json } = flags;
    const { send, ...draft } = await preparePost(library, trackerOf(services, library), findPlan(library, id), message);
    const changes = [...draft.ticked.map((text) => `  tick: ${text}`), ...draft.added.map((text) => `  add: ${text}`)];
    const preview = [
      `A comment on ${draft.url}:\n\n${draft.comment}\n`,
      `${count(changes.length, 'change')} to its checklist.`,
      ...changes,
    ].join('\n');
    if (dryRun) return report(json, { ...draft, posted: false }, () => preview);
    remark(preview);
    const posted = await agreed('Post this?', yes);
    if (posted) await send();
    else process.exitCode = 1;
    report(json, { ...draft, posted }, () => (posted ? `Posted to ${draft.url}.` : 'Nothing was sent.'));
  });
}
