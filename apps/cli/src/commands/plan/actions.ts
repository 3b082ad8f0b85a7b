import { describeProgress, progressOf } from '@carryon/engine/text';
import type { Plan, PlanChange, PlanScope } from '@carryon/memory/knowledge';
import { usageError } from '../../arguments.ts';
import { agreed } from '../../ask.ts';
import { carryon } from '../../carryon.ts';
import { givenText, usersEditor } from '../../editor.ts';
import { reportHistory } from '../../history-output.ts';
import { complain, count, localTime, remark, report, table } from '../../output.ts';

interface Json {
  json?: boolean;
}

interface Text {
  body?: string;
  file?: string;
}

function reportPlan(plan: Plan, json: boolean | undefined): void {
  report(json, { plan }, () => describeProgress(plan));
}

export async function create(
  title: string,
  flags: Json & Text & { step?: string[]; issue?: string; scope?: PlanScope },
) {
  const { step: steps, issue, scope, json } = flags;
  const [text, editor] = [await givenText(flags), await usersEditor()];
  reportPlan(await carryon.plans.create({ title, text, steps, issue, scope, editor }), json);
}

export async function list({ json }: Json): Promise<void> {
  const { plans, current, problems } = await carryon.plans.list();
  for (const problem of problems) complain(problem);
  const rows = plans.map((plan) => [
    plan.id,
    plan.id === current ? 'active here' : plan.status,
    progressOf(plan),
    plan.updated,
    plan.issue ? `${plan.title} (issue ${plan.issue})` : plan.title,
  ]);
  const head = ['ID', 'STATUS', 'STEPS', 'UPDATED', 'TITLE'];
  const text = rows.length > 0 ? table(rows, { head }) : 'No plans. `carryon plan new` makes one.';
  await reportHistory(
    json,
    { plans, current, problems },
    text,
    plans.map(({ id }) => id),
  );
}

export async function show(
  id: string | undefined,
  { revision, log, json }: Json & { revision?: number; log?: boolean },
) {
  const { text, ...data } = log ? await logOf(id) : await carryon.plans.show(id, revision);
  await reportHistory(json, data, text, [data.plan.id]);
}

async function logOf(id: string | undefined) {
  const { plan, log } = await carryon.plans.log(id);
  const lines = log.map(
    ({ type, at, text }) => `${localTime(at)}  ${type === 'edits' ? `Changed ${text.replaceAll('\n', ', ')}` : text}`,
  );
  return { plan, log, text: lines.join('\n') || 'Nothing has happened yet.' };
}

export async function change(id: string | undefined, { json, ...wanted }: Json & PlanChange): Promise<void> {
  if (Object.keys(wanted).length === 0)
    throw usageError('There is nothing to change.', 'Give an option such as --done.');
  reportPlan(await carryon.plans.change(id, wanted), json);
}

export async function revise(id: string | undefined, flags: Json & Text & { why?: string; drop?: string[] }) {
  const { why, drop, json } = flags;
  reportPlan(
    await carryon.plans.revise(id, { text: await givenText(flags), why, drop, editor: await usersEditor() }),
    json,
  );
}

export async function post(
  id: string | undefined,
  flags: Json & { message?: string; dryRun?: boolean; yes?: boolean },
) {
  const { message, dryRun, yes, json } = flags;
  const { send, ...draft } = await carryon.plans.draftPost(id, message);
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
}
