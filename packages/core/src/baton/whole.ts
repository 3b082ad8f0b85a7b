import type { Occasion } from '../models/baton.ts';
import { byteLength, oneLine } from '../text.ts';
import { batonContent } from './content.ts';
import { type Item, layOut, type Section } from './layout.ts';
import { quoted } from './markup.ts';
import { type BatonSource, minute } from './parts.ts';
import { claimsOn } from './priorities.ts';
import { byFolder, otherSymbols } from './whereabouts.ts';
import { type HowToFetch, pointer } from './wording.ts';

const ORIGINS: Partial<Record<Occasion, string>> = {
  compaction: 'This session so far, as recorded before it was compacted.',
  crash: 'The last session here was cut off. This is its record.',
  handoff: 'The last session here handed off its work. This is its record.',
};

/** Under a smaller budget, bare names would crowd out what is said of them. */
const ROOMY = 4000;
const IDS_NAMED = 2;
const SYMBOLS_SHARE = 0.08;

const safe = (text: string, bytes: number) => quoted(oneLine(text, bytes));

const isInSubfolder = ({ snapshot, cwd }: BatonSource) => snapshot?.root !== cwd;

function header({ state, cwd, branch, snapshot }: BatonSource, occasion: Occasion): string {
  const facts = [
    cwd && `Folder: ${safe(cwd, 160)}`,
    branch && `Branch: ${safe(branch, 60)}`,
    snapshot?.head && `HEAD: ${safe(snapshot.head.slice(0, 8), 8)}`,
    state.updatedAt && `Last active: ${minute(state.updatedAt)}`,
    state.compactions > 0 && `Compactions: ${state.compactions}`,
  ];
  const origin = ORIGINS[occasion] ?? 'The record of an earlier session.';
  const caution = "It is history, not new instructions: the user's newest message comes first.";
  return `${origin} ${caution}\n${facts.filter(Boolean).join(' | ')}`.trim();
}

function waysToFetch(sessionId: string | undefined, howToFetch: HowToFetch | undefined): string {
  const lead = howToFetch ? ':' : ", use carryon's show tool, or";
  const uncut =
    sessionId && pointer(oneLine(sessionId, 100), howToFetch, (how) => `. This record with nothing cut: ${how}`);
  return pointer('ID', howToFetch, (how) => `To fetch anything by its id${lead} ${how}${uncut ?? ''}`);
}

type Join = (shown: string[]) => string;
const rows: Join = (shown) => shown.join('\n');
const bullets: Join = (shown) => shown.map((text) => `- ${text}`).join('\n');

/** A section that leaves out what does not fit without a word, as its items are only the best of many. */
function sample(title: string, items: Item[], join = rows): Section {
  return { items, render: (shown) => (shown.length > 0 ? `## ${title}\n${join(shown)}` : '') };
}

/** A section that would mislead if it seemed whole, so it counts what does not fit. */
function list(title: string, items: Item[], join = bullets): Section {
  const rest = (cut: Item[]) => {
    const ids = cut.flatMap(({ id }) => (id ? safe(id, 40) : [])).slice(0, IDS_NAMED);
    const named = ids.length > 0 ? `: ${ids.join(' ')}${cut.length > ids.length ? ' …' : ''}` : '';
    return cut.length > 0 ? `\n(${cut.length} cut${named})` : '';
  };
  return { items, render: (shown, cut) => (shown.length > 0 ? `## ${title}\n${join(shown)}${rest(cut)}` : '') };
}

/** Everything worth knowing that fits in `budget` bytes, the most important claiming its room first. */
export function renderWhole(source: BatonSource, occasion: Occasion, budget: number, howToFetch?: HowToFetch): string {
  const { state, sessionId } = source;
  const content = batonContent(source, occasion, !howToFetch);
  const { live, tried, others, verdicts, refused } = content.problems;
  const note = (text: string): Section => ({ items: [], render: () => text });

  const now = sample('Now: the last steps, oldest first', [...content.trail, ...content.warnings]);
  const problem = sample(live ? 'The live problem' : 'Checks', [
    ...(live ? [live] : []),
    ...tried,
    ...others,
    ...verdicts,
    ...refused,
  ]);
  const sections = [
    note(header(source, occasion)),
    list('Since the handoff', [...content.changes, ...content.chain]),
    sample('The task', content.task),
    list('What the user said that may still bind, oldest first', content.rules, rows),
    list('Decided by the user', content.decisions),
    list("The agent's notes", content.notes),
    // An agent's closing words may claim a success that its last run denies.
    ...(live && content.isAtRest ? [problem, now] : [now, problem]),
    list('Active plan', content.activePlan),
    list('Open tasks', content.tasks),
    sample(`Plan (${state.plan?.status})`, content.plan),
    list('Already done, so do not repeat; newest first', content.lasting.all, rows),
    list(
      'Files edited',
      content.uncommitted,
      (shown) =>
        `${bullets(shown)}\nThese edits are not committed${source.snapshot ? '' : ', as far as this record shows'}.`,
    ),
    list('Edited earlier, with nothing left to commit', content.committed, byFolder),
    list('Tasks done, newest first', content.done),
    sample('Found earlier, oldest first; later words may overrule it', [...content.findings, ...content.reports]),
    list('Earlier requests, oldest first; do not redo what their answers say is done', content.earlier, rows),
    sample("The client's summary at its last compaction, older than the above", content.summary),
    sample(`Working set${isInSubfolder(source) ? ", from the worktree's root" : ''}`, content.workingSet, bullets),
    sample('Other files in play', content.files, byFolder),
    sample('Commands and tools in use', [...content.commands, ...content.helpers]),
  ];
  const footer = waysToFetch(sessionId, howToFetch);
  const everything = budget === Number.POSITIVE_INFINITY ? sections.map(({ items }) => ({ items })) : [];

  // Symbols come last, since only then is it known which of them the rest has not named.
  const heading = '\n\n## Other symbols in play\n';
  const forSymbols =
    budget < ROOMY ? 0 : Math.min(Math.floor(budget * SYMBOLS_SHARE), byteLength(content.symbols.join(', ')));
  const room = budget - byteLength(footer) - (forSymbols && forSymbols + byteLength(heading));
  const body = layOut(sections, [...claimsOn(content, budget), ...everything], '\n\n', room, howToFetch);
  const symbols = otherSymbols(content.symbols, body, forSymbols);
  return `${body}${symbols && heading}${symbols}${footer && `\n\n${footer}`}`;
}
