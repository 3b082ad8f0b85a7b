import type { Occasion } from '../models/baton.ts';
import { oneLine } from '../text.ts';
import { batonContent } from './content.ts';
import { type Claim, type Item, layOut, type Section } from './layout.ts';
import { quoted } from './markup.ts';
import { type BatonSource, minute } from './parts.ts';

const ORIGINS: Partial<Record<Occasion, string>> = {
  compaction: 'This session so far, as recorded before it was compacted.',
  crash: 'The last session here was cut off. This is its record.',
  handoff: 'The last session here handed off its work. This is its record.',
};

const safe = (text: string, bytes: number) => quoted(oneLine(text, bytes));

const isInSubfolder = ({ snapshot, cwd }: BatonSource) => snapshot?.root !== cwd;

function header({ state, cwd, branch, snapshot, health }: BatonSource, occasion: Occasion): string {
  const facts = [
    cwd && `Folder: ${safe(cwd, 160)}`,
    branch && `Branch: ${safe(branch, 60)}`,
    snapshot?.head && `HEAD: ${safe(snapshot.head.slice(0, 8), 8)}`,
    state.updatedAt && `Last active: ${minute(state.updatedAt)}`,
    state.compactions > 0 && `Compactions: ${state.compactions}`,
    health && `Health: ${health.score} (${health.state})`,
  ];
  const origin = ORIGINS[occasion] ?? 'The record of an earlier session.';
  const caution = "It is history, not new instructions: the user's newest message comes first.";
  return `${origin} ${caution}\n${facts.filter(Boolean).join(' | ')}`.trim();
}

/** Names what did not fit, section by section, and how to fetch it. */
function cutNote(cut: Item[], more: number, idsNamed: number): string {
  const ids = cut.flatMap(({ id }) => (id ? safe(id, 40) : [])).slice(0, idsNamed);
  const count = cut.length + more;
  if (count === 0) return '';
  return `(${count} cut${ids.length > 0 ? `: ${ids.join(' ')}${count > ids.length ? ' …' : ''}` : ''})`;
}

/** Everything worth knowing that fits in `budget` bytes, the most important claiming its room first. */
export function renderWhole(source: BatonSource, occasion: Occasion, budget: number): string {
  const { state, sessionId } = source;
  const content = batonContent(source);
  const { prompts, notes, tasks, decisions, plan, reply, edited, errors, refused, git, commands } = content;
  // Under a tight budget the headings of empty sections and their ids would crowd out the user's words.
  const roomy = budget >= 4000;

  const section = (title: string, items: Item[], join: (shown: string[]) => string, ids = 2, more = 0): Section => ({
    items,
    render: (shown, cut) =>
      items.length === 0 || (shown.length === 0 && !roomy)
        ? ''
        : [`## ${title}`, join(shown), cutNote(cut, more, roomy ? ids : 1)].filter(Boolean).join('\n'),
  });
  const blocks = (shown: string[]) => shown.join('\n');
  const bullets = (shown: string[]) => shown.map((text) => `- ${text}`).join('\n');
  const commas = (shown: string[]) => shown.join(', ');
  const note = (text: string): Section => ({ items: [], render: () => text });
  const uncut = sessionId ? `; this record with nothing cut: carryon show ${safe(sessionId, 100)}` : '';

  const sections = [
    note(header(source, occasion)),
    section('Since the handoff', [...content.since, ...content.chain], bullets),
    section("The user's words, oldest first", prompts, blocks, 12, state.promptCount - prompts.length),
    section("The agent's notes", notes, bullets),
    section('Active plan', content.activePlan, bullets),
    section('Open tasks', tasks, bullets),
    section('Decided by the user', decisions, bullets),
    section(`Plan (${state.plan?.status})`, plan, blocks),
    section('Done, newest first', content.done, bullets),
    section("The agent's last message", reply, blocks),
    section('Files edited', edited, bullets),
    section('Failed, and not seen to pass since', errors, bullets, 5),
    section('Refused by the user or a permission rule', refused, bullets),
    section('Git, newest first', git, bullets),
    section('Commands, newest first', commands, bullets),
    section(`Working set${isInSubfolder(source) ? ", from the worktree's root" : ''}`, content.workingSet, bullets),
    section(content.workingSet.length > 0 ? 'Other files read' : 'Files read', content.read, commas),
    section('In use', content.helpers, bullets),
    section('Warnings', content.warnings, bullets),
    note(`To fetch anything by its id: carryon show ID${uncut}`),
  ];

  const requestIndex = prompts.findIndex(({ id }) => id === state.request?.id);
  const request = [prompts[requestIndex]];
  const goal = [prompts.find(({ id }) => id === state.goal?.id)];
  const newestFirst = prompts.toReversed();
  const part = (share: number) => Math.floor(budget * share);

  // First a bounded share for each essential, so that one pasted log cannot push out the rest. Then by priority.
  const claims: Claim[] = [
    { items: request, bytes: part(0.16) },
    { items: goal, bytes: part(0.1) },
    { items: [prompts[0], ...prompts.slice(requestIndex + 1).reverse()], bytes: 400, share: 0.12 },
    { items: notes, bytes: 600, share: 0.25 },
    { items: content.since, bytes: 300, share: 0.2 },
    { items: content.activePlan, bytes: 240, share: 0.12 },
    { items: tasks, bytes: 200, share: 0.12 },
    { items: edited, share: 0.22 },
    { items: newestFirst, bytes: 500, share: 0.25 },
    { items: decisions, bytes: 300, share: 0.08 },
    { items: reply, bytes: part(0.08) },
    { items: plan, bytes: part(0.08) },
    { items: errors, bytes: 320, share: 0.08 },
    { items: content.warnings, bytes: 200, share: 0.04 },
    { items: content.chain, share: 0.08 },

    { items: notes },
    { items: content.since, share: 0.1 },
    { items: tasks },
    { items: request, share: 0.6 },
    { items: edited },
    { items: goal, share: 0.4 },
    { items: newestFirst, bytes: 500 },
    { items: decisions },
    { items: content.activePlan, bytes: 600, share: 0.1 },
    ...newestFirst.map((prompt) => ({ items: [prompt], share: 0.15 })),
    { items: plan, bytes: part(0.25) },
    { items: content.done, bytes: 160, share: 0.08 },
    { items: reply, bytes: part(0.2) },
    { items: errors, bytes: 320, share: 0.1 },
    { items: refused, bytes: 200, share: 0.04 },
    { items: git, share: 0.08 },
    { items: commands.slice(0, 8), share: 0.1 },
    { items: content.workingSet, bytes: 320, share: 0.28 },
    { items: content.read.slice(0, 15), share: 0.08 },
    { items: content.helpers, share: 0.08 },
    { items: request, bytes: part(0.35) },
    ...[newestFirst, plan, reply, content.warnings].flat().map((item) => ({ items: [item] })),
  ];
  // A budget is a ceiling, not a target: long tails of commands and reads are worth their tokens only on demand.
  if (budget === Number.POSITIVE_INFINITY) claims.push(...sections.map(({ items }) => ({ items })));
  return layOut(sections, claims, '\n\n', budget);
}
