import { join } from 'node:path';
import {
  dayOf,
  type ImportItem,
  type Origin,
  readDay,
  sectionsOf,
  splitPage,
} from '@carryon/memory/internal/knowledge';
import { attempt, changedAt, filesIn, readText, skipped } from '../files.ts';
import { readPage } from '../pages.ts';
import { idFrom, summary, timeOf } from '../records.ts';
import { linksIn } from './links.ts';

const INDEX = 'tasks/readme.md';
const REVISION = /^plan-v(\d+)\.md$/;
const CONTEXT = /^context-.*\.md$/;
const COPY = /-from-[^/]*$/;
const NOTES = { 'readme.md': 'Purpose and state', 'session_state.md': 'Session state' };

export function* readTasks(root: string, origin: Origin): Iterable<ImportItem> {
  const files = filesIn(root, 'tasks');
  let index = '';
  if (files.includes(INDEX)) {
    yield* attempt(INDEX, () => {
      index = readText(join(root, INDEX));
      return [];
    });
  }
  for (const folder of new Set(files.flatMap((file) => /^tasks\/([^/]+)\//.exec(file)?.[1] ?? []))) {
    const source = `tasks/${folder}`;
    const all = files.filter((file) => file.startsWith(`${source}/`)).map((file) => file.slice(source.length + 1));
    const names = all.filter((name) => isKnown(name) && !isCopy(name, all));
    for (const name of all.filter((each) => !names.includes(each))) {
      const reason = COPY.test(name) ? 'It is a conflicting copy from a worktree.' : "It is not one of a task's files.";
      yield skipped(`${source}/${name}`, reason);
    }
    if (names.length > 0)
      yield* attempt(source, () => readTask(root, { source, origin }, names, standing(index, folder)));
  }
}

const isKnown = (name: string) =>
  name === 'todo.md' || Object.hasOwn(NOTES, name) || REVISION.test(name) || CONTEXT.test(name);

/** A context's own topic may hold the word "from", so a copy is told by its original. */
const isCopy = (name: string, all: string[]) => COPY.test(name) && all.includes(name.replace(COPY, '.md'));

/** What the index's two tables say of a task. */
function standing(index: string, folder: string) {
  for (const { title, text } of sectionsOf(index, 3)) {
    const row = text.split('\n').find((line) => line.includes(`${folder}/`));
    if (!row) continue;
    const [, , issue = '', state = '', about = ''] = row.split('|').map((cell) => cell.trim());
    const isPaused = /pause|hold|block|wait/i.test(state);
    const status = /^complete/i.test(title) ? 'completed' : isPaused ? 'paused' : 'active';
    return { status, summary: about, issue: /https?:\/\/[^\s)]+/.exec(issue)?.[0] ?? /\d+/.exec(issue)?.[0] } as const;
  }
  return undefined;
}

function readTask(
  root: string,
  item: { source: string; origin: Origin },
  names: string[],
  listed: ReturnType<typeof standing>,
): ImportItem[] {
  const pathOf = (name: string) => join(root, item.source, name);
  const textOf = (name: string) => (names.includes(name) ? readPage(pathOf(name)).text : undefined);
  const folder = item.source.slice('tasks/'.length);
  const [, slug = folder, issue, account, day = ''] = /^([^-]+)(?:-i(\d+))?-(.+)-(\d{8})$/.exec(folder) ?? [];
  const numberOf = (name: string) => Number(REVISION.exec(name)?.[1]);
  const revisions = names.filter((name) => REVISION.test(name)).sort((a, b) => numberOf(a) - numberOf(b));
  const notes = Object.entries(NOTES).map(([name, title]) => ({ title, text: splitPage(textOf(name) ?? '').body }));
  const reasoning = names
    .filter((name) => CONTEXT.test(name))
    .map((name) => {
      const { fields, text } = readPage(pathOf(name));
      return { at: timeOf(fields.created, 'local') ?? changedAt(pathOf(name)).toISOString(), text };
    });
  const plan: ImportItem = {
    type: 'plan',
    ...item,
    plan: {
      title: slug.replaceAll('_', ' '),
      status: listed?.status,
      author: account && `@${account}`,
      issue: listed?.issue ?? issue,
      created: readDay(day),
      updated: names
        .map((name) => dayOf(changedAt(pathOf(name))))
        .sort()
        .at(-1),
      revisions: revisions.map((name) => textOf(name) ?? ''),
      checklist: textOf('todo.md'),
      notes: [{ title: 'Summary', text: listed?.summary ?? '' }, ...notes].filter(({ text }) => text.trim()),
    },
    reasoning,
    links: names.flatMap((name) => linksIn(root, pathOf(name), textOf(name) ?? '')),
  };
  if (reasoning.length === 0) return [plan];
  // A plan's log is not searched, and the archive is.
  const id = `${idFrom(item.origin, folder)}-ccmemo`;
  const summaries = reasoning.map(({ at, text }) => summary(id, at, `Context of the task ${folder}:\n\n${text}`));
  return [
    plan,
    { type: 'session', source: `${item.source}/context-*.md`, origin: item.origin, id, turns: [], summaries },
  ];
}
