import type { Event, Notes } from '@carryon/core';
import { type ImportedSession, sectionsOf, textOf } from '@carryon/memory/internal/knowledge';
import { points } from './pages.ts';
import { idFrom, raw, summary } from './records.ts';

/** The headings under which deja-claude and remembrall keep what a baton has a place for. */
const HEADINGS = {
  goal: /^(?:session )?goal/i,
  done: /^(?:done|completed)/i,
  remaining: /^remaining/i,
  next: /^next step/i,
  decisions: /^key decisions/i,
  failed: /^failed/i,
  avoid: /^do not/i,
  questions: /^open questions/i,
  resumeWith: /^resume with/i,
  status: /^status$/i,
};

interface Written {
  tool: string;
  id: string;
  at: string;
  /** Its Markdown, without a header. */
  body: string;
  /** All that is to be kept of it, and searched. */
  whole: string;
  /** A script wrote it, so none of it is the agent's word. */
  isAutomatic: boolean;
  tasks?: string[];
  edited?: string[];
}

/** What follows a label in bold, as in `**Task:** Fix it`. */
export const labelled = (body: string, label: string) =>
  textOf(new RegExp(`\\*\\*${label}:?\\*\\*:?(.*)`, 'i').exec(body)?.[1]);

/** A Markdown handoff as goal, tasks and notes. What the agent wrote besides is its last message. */
export function readWritten(written: Written): Pick<ImportedSession, 'turns' | 'summaries' | 'notes'> {
  const { tool, id, at, body, whole, isAutomatic, tasks = [], edited = [] } = written;
  const sections = sectionsOf(body).filter(({ text }) => text);
  const under = (name: keyof typeof HEADINGS) => {
    const texts = sections.filter(({ title }) => HEADINGS[name].test(title)).map(({ text }) => text);
    return texts.join('\n\n') || undefined;
  };
  const base = (part: string) => ({ id: idFrom(id, part, whole), at });

  const status = under('status');
  const goal = under('goal') ?? labelled(body, 'Task');
  const open = [...new Set([...(points(under('remaining')) ?? []), ...tasks])];
  const changes = [
    ...(points(under('done')) ?? []).map((title) => ({ key: title, title, status: 'done' as const })),
    ...open.map((title) => ({ key: title, title, status: 'pending' as const })),
  ];
  const rest = sections
    .filter(({ title }) => !Object.values(HEADINGS).some((heading) => heading.test(title)))
    .filter(({ title }) => !isAutomatic && !/^session intelligence/i.test(title))
    .map(({ title, text }) => ({ title, text: text.replace(/^\*\*(?:Task|Active Skill):?\*\*.*/gim, '').trim() }))
    .flatMap(({ title, text }) => (text ? [title && `## ${title}`, text].filter(Boolean).join('\n') : []));

  const turns: Event[] = [];
  if (goal) turns.push({ kind: 'prompt', id: idFrom(id, 'goal'), at, text: goal });
  if (edited.length > 0) {
    const call = base('edits');
    turns.push(
      { ...call, kind: 'call', tool: 'Edit', action: { type: 'edit', paths: edited } },
      { ...base('edited'), kind: 'result', call: call.id, outcome: 'ok', text: `As listed by ${tool}.` },
    );
  }
  if (changes.length > 0) turns.push({ ...base('tasks'), kind: 'tasks', changes });
  if (status && status !== 'in-progress') rest.unshift(`Status: ${status}`);
  if (rest.length > 0) turns.push({ ...base('rest'), kind: 'reply', text: rest.join('\n\n') });

  const kept = (isAutomatic ? summary : raw)(id, at, whole);
  const pointer = `The whole handoff, as ${tool} kept it: carryon show ${kept.id}`;
  const notes: Notes = {
    next: under('next') ?? open[0],
    decisions: points(under('decisions')),
    failed: points(under('failed')),
    avoid: points(under('avoid')),
    questions: points(under('questions')),
    resumeWith: [under('resumeWith') ?? labelled(body, 'Active Skill'), pointer].filter(Boolean).join(' | '),
  };
  return { turns, summaries: [kept], notes };
}
