/** What opencode's own tools mean for a session: tasks, answers, plans and the reason for a refusal. */

import { textField } from '@carryon/adapter-kit';
import type { Draft, TaskChange } from '@carryon/core';
import * as z from 'zod';
import type { PartRow } from './rows.ts';

const STATUSES = new Map<string, TaskChange['status']>([
  ['pending', 'pending'],
  ['in_progress', 'active'],
  ['completed', 'done'],
  ['cancelled', 'removed'],
]);
const PLAN_FILE = /opencode[\\/]plans[\\/][^\\/]+\.md$/;
/** The reason that carryon gives for a refusal is not the user's. */
const FEEDBACK = /^(?:Error: )?The user rejected permission .* with the following feedback: (?!carryon)(.+)/s;

const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });
const Questions = z.object({ questions: z.array(z.object({ question: z.string() })) });
const Answers = z.object({ answers: z.array(z.array(z.string())) });

export function consequencesOf(tool: string, input: unknown, state: NonNullable<PartRow['state']>): Draft[] {
  const feedback = FEEDBACK.exec(state.error ?? '')?.[1];
  if (feedback) return [{ kind: 'prompt', text: feedback, via: 'feedback' }];
  if (state.status !== 'completed') return [];
  if (tool === 'todowrite') return tasks(input);
  if (tool === 'question') return decisions(input, state.metadata);
  const isPlan = tool === 'write' && PLAN_FILE.test(textField(input, 'filePath'));
  return isPlan ? [{ kind: 'plan', text: textField(input, 'content'), status: 'proposed' }] : [];
}

function tasks(input: unknown): Draft[] {
  const changes = Todos.safeParse(input).data?.todos.map(({ content, status }, index) => ({
    key: `todo-${index}`,
    title: content,
    status: STATUSES.get(status),
  }));
  return changes ? [{ kind: 'tasks', changes, replace: true }] : [];
}

function decisions(input: unknown, metadata: unknown): Draft[] {
  const answers = Answers.safeParse(metadata).data?.answers ?? [];
  return (Questions.safeParse(input).data?.questions ?? []).flatMap(({ question }, index) => {
    const answer = answers[index]?.join('; ');
    return answer ? { kind: 'decision', question, answer } : [];
  });
}
