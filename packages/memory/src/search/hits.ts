import type { Embedder, Scope } from '@carryon/core';
import type { Archive } from '../archive.ts';
import type { Near } from '../semantic/nearest.ts';
import { cameToNothing } from '../work/steps.ts';
import type { Candidates } from './candidates.ts';
import { keyOf } from './exact.ts';
import { type Counterpart, counterpartOf } from './exchange.ts';
import { type Checkouts, type Move, movesOf } from './ground.ts';
import type { Group, Passage } from './passages.ts';
import { literalOf } from './patterns.ts';
import type { Reader } from './reading.ts';
import { rejectionsIn } from './rejections.ts';
import { type Snippet, snippetOf } from './snippet.ts';
import type { Turns } from './turns.ts';

export interface Hit extends Snippet {
  /** The event's, or for a handoff the session's. */
  id: string;
  sessionId: string;
  position: number;
  kind: Passage['kind'];
  tool?: string;
  at: string;
  harness: string;
  project: string;
  worktree: string;
  /** The colleague who shared it; absent from the user's own. */
  author?: string;
  /** Comparable only within one search. */
  score: number;
  /** The share of the query that the hit itself holds, from 0 to 1, with rare words counting for more. */
  coverage: number;
  /** The cosine between its vector and the query's, if it is among the nearest in meaning. */
  similarity?: number;
  /** It holds the query as that was typed. */
  exact?: boolean;
  /** It holds too little of the query to be trusted, and is not near in meaning either. */
  weak?: boolean;
  counterpart?: Counterpart;
  /** Why the user has said that it, its counterpart or its session is no longer right. */
  rejected?: string;
  moved?: Move[];
  /** It is an edit that failed or was refused, and so changed nothing. */
  unapplied?: boolean;
  /** Near-duplicates that were met on the way, and that it stands for. */
  duplicates: { id: string; sessionId: string; worktree?: string }[];
}

/** A hit with less of the query than this is weak. */
const LEAST_COVERAGE = 0.5;

interface Search extends Scope {
  candidates: Candidates;
  reader: Reader;
  turns: Turns;
  /** Those that were found by their meaning, and need none of the words. */
  near: Near[];
  embedder?: Embedder;
  snippetLength?: number;
  checkouts?: Checkouts;
}

export async function describeHits(archive: Archive, page: Group[], search: Search): Promise<Hit[]> {
  const { reader, turns, near, snippetLength = 240, checkouts } = search;
  const { weights, literal } = search.candidates;
  const snippet = (text: string, shownFor?: string) => {
    const exact = literal && [literal.strict, shownFor ? literalOf(shownFor).loose : literal.loose];
    return snippetOf(text, weights, snippetLength, { find: (part) => reader.find(part), exact });
  };
  await turns.load(page.map(([{ session }]) => session));
  const rejections = page.length > 0 ? await rejectionsIn(archive, search) : undefined;

  const hits = page.map(async (group): Promise<Hit> => {
    const [passage] = group;
    const { id, owner, mask, event, text, tier, coverage, shownFor } = passage;
    const counterpart = await counterpartOf(archive, turns, passage, snippet);
    const reason = [id, owner.id, counterpart?.id].map((each) => each && rejections?.get(each)).find(Boolean);
    const isVoid =
      event?.kind === 'call' && event.action && 'paths' in event.action && (await cameToNothing(archive.store, event));
    const unapplied = isVoid && event.action?.type === 'edit';
    const moved = checkouts && !isVoid ? await movesOf(archive, turns, passage, checkouts) : [];
    const similarity = near.find((each) => keyOf(each) === keyOf(passage))?.similarity;
    const isNear = similarity !== undefined && similarity >= (search.embedder?.relatedFrom ?? 0);
    return {
      ...factsOf(group),
      ...snippet(text, shownFor),
      exact: tier > 0 && (literal?.loose.test(text) ?? false),
      weak: tier === 0 && !isNear && weights.size > 0 && coverage < LEAST_COVERAGE,
      ...(similarity !== undefined && { similarity }),
      ...(counterpart && { counterpart }),
      ...(reason && { rejected: mask(reason) }),
      ...(unapplied && { unapplied }),
      ...(moved.length > 0 && { moved }),
    };
  });
  return Promise.all(hits);
}

function factsOf([{ id, position, kind, tool, at, score, coverage, owner }, ...others]: Group) {
  const { id: sessionId, harness, project, worktree, author } = owner;
  const duplicates = others.map((other) => ({
    id: other.id,
    sessionId: other.owner.id,
    worktree: other.owner.worktree,
  }));
  return { id, sessionId, position, kind, tool, at, harness, project, worktree, author, score, coverage, duplicates };
}
