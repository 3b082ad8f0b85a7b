/** What omp's own tools and prompts mean for a session: tasks, answers and plans. */

import { textField } from '@carryon/adapter-kit';
import { lax } from '@carryon/adapter-kit/node';
import type { Draft, TaskChange } from '@carryon/core';
import * as z from 'zod';

const STATUSES = new Map<string, TaskChange['status']>([
  ['pending', 'pending'],
  ['in_progress', 'active'],
  ['blocked', 'blocked'],
  ['completed', 'done'],
  ['abandoned', 'removed'],
]);

const Todo = z.object({
  phases: z.array(z.object({ tasks: z.array(z.object({ content: z.string(), status: z.string() })) })),
});

const Answer = z.object({
  question: z.string(),
  selectedOptions: z.array(z.string()).catch([]),
  customInput: lax(z.string()),
  note: lax(z.string()),
  timedOut: lax(z.boolean()),
});
const Answers = z.union([
  z.object({ results: z.array(Answer) }).transform(({ results }) => results),
  Answer.transform((answer) => [answer]),
]);

/** The `todo` tool and the `/todo` command both record the whole list. */
export function tasks(details: unknown): Draft[] {
  const changes = Todo.safeParse(details)
    .data?.phases.flatMap((phase) => phase.tasks)
    .map(({ content, status }, index) => ({ key: `todo-${index}`, title: content, status: STATUSES.get(status) }));
  return changes ? [{ kind: 'tasks', changes, replace: true }] : [];
}

/** An option that was picked because the dialog timed out is no decision of the user's. */
export function decisions(details: unknown): Draft[] {
  return (Answers.safeParse(details).data ?? []).flatMap(
    ({ question, selectedOptions, customInput, note, timedOut }) => {
      const answer = [...selectedOptions, customInput, note].filter(Boolean).join('; ');
      return answer && !timedOut ? { kind: 'decision', question, answer } : [];
    },
  );
}

/** Plan mode has the agent write its plan to one of the session's own files. */
export function proposedPlan(write: unknown): Draft[] {
  const text = textField(write, 'content');
  const isPlan = /^local:\/\/.*plan\.md$/i.test(textField(write, 'path'));
  return isPlan && text ? [{ kind: 'plan', text, status: 'proposed' }] : [];
}

export function approvedPlan(message: string): Draft[] {
  const text = message.startsWith('Plan approved.') && /^<plan path=".*">\n([\s\S]*)\n<\/plan>/m.exec(message)?.[1];
  return text ? [{ kind: 'plan', text, status: 'approved' }] : [];
}
