import {
  asInjection,
  byteLength,
  describeError,
  type Effect,
  type HostEventOf,
  oneLine,
  type Place,
  quoted,
} from '@carryon/core';
import {
  currentPlan,
  type Entry,
  leadingEntries,
  listPlans,
  type Plan,
  progressOf,
} from '@carryon/memory/internal/knowledge';
import { recordRecall } from '../../archive/quoting.ts';
import { openLibrary } from '../../library/library.ts';
import type { Services } from '../../services/services.ts';
import { readGit } from '../../system/git.ts';
import { type Issue, trackerOf } from './issues/tracker.ts';
import { headingsWith, WORDING } from './wording.ts';

const MOST_PLANS = 3;
const MOST_ISSUES = 5;
/** The user is waiting. Files that are not read by then are read at the next start or search. */
const PATIENCE_MS = 400;
/** A tracker is across a network, and gets longer. */
const ISSUES_PATIENCE_MS = 3000;
/** For the tags, and for the lines that say how many more there are. */
const FRAME_BYTES = 160;

interface List {
  heading: string;
  items: { id?: string; text: string }[];
  total: number;
}

/** What a new context is told of the project's entries, open plans and assigned issues, in at most `room` bytes. */
export async function knowledgeIndex(
  services: Services,
  { session, source }: HostEventOf<'start'>,
  place: Place,
  room: number,
): Promise<Effect[]> {
  const { indexEntries, indexBytes, style, issues: tracker } = services.config.knowledge;
  const library = await openLibrary(services, place);
  const problems: string[] = [];
  const wantsIssues = tracker !== 'off' && source !== 'compaction' && session.attended;
  const [issues, work] = await Promise.all([
    wantsIssues &&
      trackerOf(services, library, ISSUES_PATIENCE_MS)
        .assigned()
        .catch((error) => void problems.push(`Your issues could not be listed. ${describeError(error)}`)),
    workAtHand(services, place),
  ]);
  const leading = leadingEntries(library, { limit: indexEntries, work, patienceMs: PATIENCE_MS });
  const listed = listPlans(library);
  const current = currentPlan(library)?.id;
  const plans = listed.plans
    .filter(({ status }) => status !== 'completed')
    .sort((a, b) => Number(b.id === current) - Number(a.id === current));
  const [unreadable, ...others] = [...leading.problems, ...listed.problems];
  if (unreadable) problems.push(`${unreadable}${others.length > 0 ? ' `carryon note review` names more.' : ''}`);

  const words = { ...WORDING[style], ...(services.howToFetch && headingsWith(services.howToFetch('ID'))) };
  const isTerse = style === 'terse';
  const lists: List[] = [
    { heading: words.plans, total: plans.length, items: plans.slice(0, MOST_PLANS).map(planItem) },
    { heading: words.entries, total: leading.total, items: leading.entries.map((each) => entryItem(each, isTerse)) },
  ];
  if (issues)
    lists.push({ heading: words.issues, total: issues.length, items: issues.slice(0, MOST_ISSUES).map(issueItem) });

  const notices = problems.map((text): Effect => ({ type: 'notify', text: oneLine(text, 600) }));
  const kept = fitted(lists, Math.min(room, indexBytes) - FRAME_BYTES - byteLength(words.label));
  if (kept.length === 0) return notices;
  const lines = kept.flatMap(({ heading, items, total }) => [
    heading,
    ...items.map(({ text }) => text),
    ...(total > items.length ? [`(${total - items.length} more)`] : []),
  ]);
  // A file's name has not been masked yet.
  const text = asInjection(library.options.mask([words.label, ...lines].join('\n'), false));
  const ids = kept.flatMap(({ items }) => items.flatMap(({ id }) => id ?? []));
  await recordRecall(services, { to: session.id, occasion: 'start', ids }, text);
  return [{ type: 'inject', text }, ...notices];
}

/** The branch's name, and what the last session here was about. */
async function workAtHand({ archive: { store } }: Services, { worktree }: Place): Promise<string> {
  const [last] = await store.sessions({ worktree, prompted: true, limit: 1 });
  const files = (last && (await store.handoff(last.id))?.state.files) ?? [];
  const edited = files.filter(({ edits }) => edits > 0).map(({ path }) => path.replace(worktree, ''));
  const branch = await readGit(worktree, 'branch', '--show-current');
  return [branch?.replace(/^(?:main|master)$/, ''), last?.title, ...edited.slice(-10)].join(' ');
}

const item = (id: string, text: string) => ({ id, text: quoted(`- ${oneLine(id, 240)}: ${text}`) });

function entryItem({ id, title, status, tags, model }: Entry, isTerse: boolean) {
  const remarks = [
    ...(status === 'draft' ? [status] : []),
    ...(isTerse ? [] : tags.slice(0, 3)),
    ...(model ? ['model-written'] : []),
  ];
  const remark = remarks.length > 0 ? ` (${oneLine(remarks.join(', '), 80)})` : '';
  return item(id, oneLine(title, isTerse ? 60 : 120) + remark);
}

function planItem(plan: Plan) {
  const facts = [plan.status, `${progressOf(plan)} done`, ...(plan.issue ? [`issue ${oneLine(plan.issue, 80)}`] : [])];
  return item(plan.id, `${oneLine(plan.title, 80)} (${facts.join(', ')})`);
}

const issueItem = ({ number, title }: Issue) => ({ text: quoted(`- #${number}: ${oneLine(title, 80)}`) });

/** The lists take turns to add an item, so that a long one cannot crowd the others out. */
function fitted(lists: List[], bytes: number): List[] {
  const kept = lists.map((list): List => ({ ...list, items: [] }));
  let room = bytes;
  for (let round = 0; lists.some(({ items }) => round < items.length); round++) {
    for (const [index, { heading, items }] of kept.entries()) {
      const next = items.length === round ? lists[index]?.items[round] : undefined;
      const cost = next ? byteLength(`${round === 0 ? heading : ''}\n${next.text}\n`) : 0;
      if (!next || cost > room) continue;
      items.push(next);
      room -= cost;
    }
  }
  return kept.filter(({ items }) => items.length > 0);
}
