import { CarryonError, quoted } from '@carryon/core';
import {
  changePlan,
  createPlan,
  currentPlan,
  findPlan,
  type Library,
  listPlans,
  type Plan,
  progressOf,
  splitPage,
  stepsIn,
} from '@carryon/memory/internal/knowledge';
import type { Line } from '../../archive/quoting.ts';
import { openForWriting } from '../../library/library.ts';
import { describeProgress, planText } from '../../library/views.ts';
import type { ToolCall } from '../feature.ts';
import { issueReference } from './issues/tracker.ts';
import type { PlanInput } from './plan-tool.ts';

const STATUSES = { update: undefined, pause: 'paused', resume: 'active', complete: 'completed' } as const;

/** The agent's tool. It may run unasked, so it never writes in the checkout. */
export async function planAsAgent(input: PlanInput, { services, place }: ToolCall): Promise<Line[] | string> {
  const { action, plan: named, body: page, why, issue: typed, ...change } = input;
  const library = await openForWriting(services, place);
  if (action === 'list') return listed(library);
  const body = page?.trim() ? splitPage(page).body : undefined;
  const issue = typed ? issueReference(typed) : undefined;
  if (action === 'new') {
    const { add = [], ...others } = change;
    const steps = [...stepsIn(body ?? ''), ...add.map((text) => ({ text, state: 'pending' as const }))];
    const made = await createPlan(library, 'personal', { title: named ?? '', revisions: [body ?? ''], steps, issue });
    const rest = { ...others, reasoning: why };
    return quoted(describeProgress(Object.values(rest).some(Boolean) ? await changePlan(library, made, rest) : made));
  }

  const plan = findPlan(library, named);
  if (action === 'show') return whole(library, plan);
  if (plan.scope === 'team') {
    const message = `${plan.id} is in the repository, where this tool does not write.`;
    throw new CarryonError('write-refused', message, `Use \`carryon plan ${action}\` in the shell.`);
  }
  const reasons = body === undefined ? { reasoning: why } : { revision: { text: body, why } };
  const changed = await changePlan(library, plan, { ...change, ...reasons, issue, status: STATUSES[action] });
  return action === 'resume' ? whole(library, changed) : quoted(describeProgress(changed));
}

/** Line by line, so that a long plan loses only its end. */
function whole(library: Library, plan: Plan): Line[] {
  const [first = '', ...rest] = planText(library, plan).split('\n');
  return [{ id: plan.id, text: first }, ...rest.map((text) => ({ text }))];
}

function listed(library: Library): Line[] | string {
  const { plans, problems } = listPlans(library);
  const current = currentPlan(library)?.id;
  const lines = plans
    .sort((a, b) => Number(a.status === 'completed') - Number(b.status === 'completed'))
    .map((plan) => ({
      id: plan.id,
      text: `- ${plan.id}: ${plan.title} (${plan.id === current ? 'active here' : plan.status}, ${progressOf(plan)} done)`,
    }));
  return lines.length + problems.length > 0 ? [...lines, ...problems.map((text) => ({ text }))] : 'There are no plans.';
}
