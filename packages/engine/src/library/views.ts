import {
  type Entry,
  type Library,
  type Plan,
  progressOf,
  readChecklist,
  readRevision,
} from '@carryon/memory/internal/knowledge';

function facts(values: Record<string, string | number | string[] | undefined>): string {
  return Object.entries(values)
    .map(([name, value = '']) => [name, [value].flat().join(', ')])
    .flatMap(([name, text]) => (text ? `${name}: ${text}` : []))
    .join('\n');
}

const paragraphs = (...texts: (string | false)[]) => texts.filter(Boolean).join('\n\n');

/** An entry whole, for a person or an agent. */
export function entryText(entry: Entry): string {
  const { id, title, kind, status, author, created, updated, tags, see, ref, session, source, path, body } = entry;
  const head = facts({
    id,
    kind,
    status,
    'superseded by': entry.supersededBy,
    author,
    'written by the model': entry.model,
    created,
    updated,
    tags,
    see,
    ref,
    session,
    source,
    file: path,
  });
  return paragraphs(`# ${title}`, head, body.trim());
}

/** A plan with its checklist, its notes and one revision, by default the latest. */
export function planText(library: Library, plan: Plan, wanted?: number): string {
  const { id, title, status, author, issue, updated, path, notes } = plan;
  const { revision, why, text } = readRevision(library, plan, wanted);
  const checklist = readChecklist(library, plan);
  return paragraphs(
    `# ${title}`,
    facts({ id, status, author, steps: progressOf(plan), issue, updated, folder: path }),
    checklist && `## Checklist\n\n${checklist}`,
    ...notes.map((note) => `## ${note.title || 'Note'}\n\n${note.text}`),
    Boolean(text || why) && `## Revision ${revision} of ${plan.revision}${why ? `: ${why}` : ''}`,
    text,
  );
}

/** Where a plan stands, after a change. */
export function describeProgress(plan: Plan): string {
  const open = plan.steps.filter(({ state }) => state !== 'done');
  const next = open.find(({ state }) => state === 'active') ?? open[0];
  const lines = [
    `${plan.id} is ${plan.status}, at revision ${plan.revision}, with ${progressOf(plan)} steps done.`,
    ...(plan.status === 'completed'
      ? open.map(({ number, text }) => `Left open: ${number}. ${text}`)
      : [next && `Next: ${next.number}. ${next.text}`]),
    plan.scope === 'team' && `Commit ${plan.path} and the index beside it to share that.`,
  ];
  return lines.filter(Boolean).join('\n');
}
