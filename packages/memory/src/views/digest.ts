import { oneLine, type Place, type SessionState } from '@carryon/core';
import { asksToGoOn, closingReply, isCurrent, openQuestion, openTasks } from '@carryon/core/internal';
import type { Archive } from '../archive.ts';
import { foldSession } from '../session-state.ts';
import { shortPath } from './paths.ts';
import { isWithin, type Selection, selectedSessions } from './selection.ts';
import { hasWorked } from './worked.ts';

const KEY_FILES = 12;
const EACH = { decisions: 4, requests: 5, done: 6, open: 6 };
const LINE_BYTES = 240;
/** What a closing message says before it says anything: headings, "Perfect!", "Here's a summary:". */
const PREAMBLE = /^#+ .*|^(?:perfect|great|excellent|all done|done)[.!] *|\bHere(?:'s| is| are) [^.\n]*:$/gim;

/** What a newcomer to a project, or a stand-up, should know of recent sessions. */
export interface Digest {
  /** The latest first. */
  sessions: {
    id: string;
    at: string;
    goal: string;
    decisions: string[];
    next?: string;
    worktree?: string;
    /** The first and the latest requests of the time selected, each with the agent's last word on it. */
    requests?: { id: string; text: string; outcome?: string }[];
    /** If nothing was asked, as after a relay: how the agent ended. */
    lastWord?: string;
    /** How many requests between them are left out. */
    moreRequests?: number;
    /** Commits, pushes, pull requests and the like. */
    done?: string[];
    /** Unfinished tasks, checks that still fail, and a question that waits for the user. */
    open?: string[];
  }[];
  /** Those changed in the most sessions first. */
  files: { path: string; sessions: number; edits: number }[];
}

/**
 * Sums up the last `limit` sessions that a person drove, from their events and notes alone. They are those of `place`'s
 * project, unless a `selection` is given. A session is told as it stood at the end of the time selected.
 */
export async function digest(
  archive: Archive,
  place: Place,
  limit = 8,
  selection: Selection = { project: place.project },
): Promise<Digest> {
  const { store } = archive;
  const selected = await selectedSessions(archive, selection);
  const attended = selected.filter(({ headless, prompts }) => !headless && prompts > 0);
  // What ran unattended is part of a day's work, but would crowd out all else in a first look at a project.
  const candidates = attended.length > 0 && !selection.since ? selected.filter(({ headless }) => !headless) : selected;
  const sessions: Digest['sessions'] = [];
  const files = new Map<string, Digest['files'][number]>();
  for (const session of candidates) {
    if (sessions.length === limit) break;
    if ((await archive.excludes(session)) || !(await hasWorked(store, session))) continue;
    const isWhole = isWithin({ until: selection.until }, session.updatedAt);
    const handoff = await store.handoff(session.id);
    // A handoff with a predecessor also holds that one's work, which would then count twice.
    const folded = await foldSession(store, session.id, {
      saved: isWhole && handoff && !handoff.predecessor && isCurrent(handoff.state) ? handoff : undefined,
      until: selection.until,
    });
    const { state, notes, inherited } = await archive.masked(
      { state: folded.state, notes: isWhole ? handoff?.notes : undefined, inherited: handoff?.state.request },
      session,
    );
    const at = isWhole ? session.updatedAt : (state.updatedAt ?? session.startedAt);
    if (!isWithin(selection, at)) continue;
    const decisions = [
      ...state.decisions.map(({ question, answer }) => `${question} → ${answer}`),
      ...(notes?.decisions ?? []),
    ];
    sessions.push({
      id: session.id,
      at,
      worktree: session.worktree,
      goal: line((state.goal ?? state.prompts[0] ?? inherited)?.text ?? ''),
      ...workOf(state, selection),
      decisions: decisions.slice(-EACH.decisions).map(line),
      open: openIn(state).slice(0, EACH.open).map(line),
      next: notes?.next && line(notes.next),
    });
    for (const { path: full, edits } of state.files.filter((file) => file.edits > 0 && isWithin(selection, file.at))) {
      const path = shortPath(full, session.worktree);
      const before = files.get(path) ?? { sessions: 0, edits: 0 };
      files.set(path, { path, sessions: before.sessions + 1, edits: before.edits + edits });
    }
  }
  return {
    sessions,
    files: [...files.values()].sort((a, b) => b.sessions - a.sessions || b.edits - a.edits).slice(0, KEY_FILES),
  };
}

type Prompt = SessionState['prompts'][number];

const line = (text: string) => oneLine(text, LINE_BYTES);

/** The start of a message as prose, without its code, tables and marks of emphasis. */
function gist(markdown: string): string {
  const prose = markdown.replace(/```.*?(?:```|$)|^\|[^\n]*/gs, ' ').replace(/^\|.*|^#+ |^-{3,}$|\*\*/gm, '');
  return line(prose.trim() || markdown);
}

const YES = /^(?:(?:y|yes|yep|yeah|ok(?:ay)?|sure|please|do it|go|ja|oui|s[ií]|да|好|はい|네)[\s\p{P}]*)+$/iu;

/** However short, any other prompt may ask for something else, and its answer is then not the earlier request's. */
const isGoAhead = (prompt: Prompt) => prompt.via !== 'command' && (asksToGoOn(prompt) || YES.test(prompt.text.trim()));

function workOf(state: SessionState, { since }: Selection) {
  const { prompts, lasting = [] } = state;
  // "Yes, go on" belongs to the request before it.
  const threads: { request: Prompt; last: Prompt; answer?: string }[] = [];
  for (const prompt of prompts) {
    const answer = (prompt === prompts.at(-1) ? closingReply(state) : prompt.answer)?.text;
    const thread = threads.at(-1);
    if (thread && isGoAhead(prompt)) Object.assign(thread, { last: prompt }, answer && { answer });
    else threads.push({ request: prompt, last: prompt, answer });
  }
  const recent = threads.filter((thread) => thread === threads.at(-1) || isWithin({ since }, thread.last.at));
  const shown = recent.length > EACH.requests ? [...recent.slice(0, 1), ...recent.slice(1 - EACH.requests)] : recent;
  const firstTurn = (prompts.find(({ at }) => isWithin({ since }, at)) ?? prompts.at(-1))?.turn ?? 0;
  const done = lasting.filter(
    ({ turn = 0, operation }) => turn >= firstTurn && !/^git (?:checkout|switch|stash|pull|reset)$/.test(operation),
  );
  return {
    requests: shown.map(({ request: { id, text }, answer }) => ({
      id,
      text: gist(text),
      outcome: answer && gist(answer.replace(PREAMBLE, '').trim() || answer),
    })),
    ...(prompts.length === 0 && state.lastReply && { lastWord: gist(state.lastReply.text) }),
    moreRequests: recent.length - shown.length,
    done: [...new Set(done.map(({ summary }) => line(summary)))].slice(-EACH.done),
  };
}

function openIn(state: SessionState): string[] {
  const question = openQuestion(state);
  const failing = state.errors.filter(({ cleared, check, passedOver }) => check && !cleared && !passedOver);
  return [
    ...(question ? [`The agent asked: ${question}`] : []),
    ...(state.prompts.length > 0 && !closingReply(state) ? ['The last request was not answered.'] : []),
    ...failing.slice(-2).map(({ subject }) => `Failed when last run: ${subject}`),
    ...openTasks(state).map(({ title }) => `To do: ${title}`),
  ];
}
