import { lax } from '@carryon/adapter-kit/node';
import type { Draft, Outcome, TaskChange } from '@carryon/core';
import * as z from 'zod';
import { JOB_TOOLS } from './jobs.ts';

const text = lax(z.string());
const key = z.coerce.string();

/** Tools whose input is needed again when their result arrives. */
export const STATEFUL_TOOLS = new Set([
  'TodoWrite',
  'TaskCreate',
  'TaskUpdate',
  'ExitPlanMode',
  'exit_plan_mode',
  ...JOB_TOOLS,
]);

const STATUSES = new Map<string, TaskChange['status']>([
  ['pending', 'pending'],
  ['in_progress', 'active'],
  ['completed', 'done'],
  ['cancelled', 'removed'],
  ['deleted', 'removed'],
]);
const status = text.transform((value) => STATUSES.get(value ?? ''));

const TodoWrite = z.object({ todos: z.array(z.object({ content: z.string(), status })) });
const TaskCreate = z.object({ subject: z.string(), description: text });
const keys = lax(z.array(key));
const TaskUpdate = z.object({ taskId: key, subject: text, status, addBlockedBy: keys, addBlocks: keys });
const Plan = z.object({ plan: z.string().min(1) });
const Answers = z.object({ answers: z.record(z.string(), key) });

export interface Finished {
  tool: string | undefined;
  input: unknown;
  outcome: Outcome;
  output: string;
  /** The client's structured copy of the result. */
  details: unknown;
  /** What the user typed in refusing it. */
  reason?: string;
}

/** What a finished call means for the session beyond its result: tasks, a plan, answers, or words from the user. */
export function consequences(call: Finished): Draft[] {
  const { reason } = call;
  const feedback: Draft[] = reason ? [{ kind: 'prompt', text: reason, via: 'feedback' }] : [];
  if (call.tool === 'ExitPlanMode' || call.tool === 'exit_plan_mode') return [...plan(call), ...feedback];
  if (call.outcome !== 'ok') return feedback;
  if (call.tool === 'AskUserQuestion') {
    const answers = Object.entries(Answers.safeParse(call.details).data?.answers ?? {});
    return answers.map(([question, answer]) => ({ kind: 'decision', question, answer }));
  }
  return tasks(call);
}

function plan({ input, details, outcome }: Finished): Draft[] {
  const found = Plan.safeParse(details).data ?? Plan.safeParse(input).data;
  const planStatus = outcome === 'ok' ? 'approved' : outcome === 'denied' ? 'rejected' : 'proposed';
  return found ? [{ kind: 'plan', text: found.plan, status: planStatus }] : [];
}

function tasks({ tool, input, output }: Finished): Draft[] {
  if (tool === 'TodoWrite') {
    const todos = TodoWrite.safeParse(input).data?.todos;
    const changes = todos?.map((todo, index) => ({ key: `todo-${index}`, title: todo.content, status: todo.status }));
    return changes ? [{ kind: 'tasks', changes, replace: true }] : [];
  }
  if (tool === 'TaskCreate') {
    const { subject: title, description: detail } = TaskCreate.safeParse(input).data ?? {};
    return title
      ? [{ kind: 'tasks', changes: [{ key: /#(\w+)/.exec(output)?.[1] ?? title, title, detail, status: 'pending' }] }]
      : [];
  }
  const update = tool === 'TaskUpdate' ? TaskUpdate.safeParse(input).data : undefined;
  if (!update) return [];
  const changed = { key: update.taskId, title: update.subject, status: update.status, waitsFor: update.addBlockedBy };
  const held = (update.addBlocks ?? []).map((other) => ({ key: other, waitsFor: [update.taskId] }));
  return [{ kind: 'tasks', changes: [changed, ...held] }];
}
