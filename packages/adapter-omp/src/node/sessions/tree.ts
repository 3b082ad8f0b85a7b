import { posix, win32 } from 'node:path';
import { stableId } from '@carryon/adapter-kit/node';
import { type Draft, type Event, timestampOf } from '@carryon/core';
import { sessionId } from '../../conventions.ts';
import { draftsOf } from './drafts.ts';
import type { Entry } from './entries.ts';

const CALLS_KEPT = 200;

/** Where the conversation stands at one entry. */
interface Point {
  /** The `/clear` that this point comes after, if any. */
  boundary?: string;
  /** The last event since then. */
  last: string | null;
}

/** All that the next entry depends on, if it follows the last one. It is saved in the cursor. */
export interface Position {
  ompId: string;
  cwd?: string;
  /** Set in a subagent's file, whose events belong to the session that started it. */
  agent?: { name: string; session: string };
  /** The time of the last entry that had one. */
  at: string;
  leaf: Point & { id?: string };
  /** The events of the calls that have no result yet, by the provider's id, which some providers use again. */
  calls: [providerId: string, event: string][];
}

/** Follows a file's entries, which form a tree, and gives them as events with a rewind at each change of branch. */
export class Tree {
  readonly #points = new Map<string, Point>();
  /** The last event given for each stretch between clears. */
  readonly #given = new Map<string | undefined, string | null>();

  constructor(readonly position: Position) {
    const { leaf } = position;
    if (leaf.id) this.#points.set(leaf.id, leaf);
    this.#given.set(leaf.boundary, leaf.last);
  }

  /** The session that the last entry belongs to. */
  get session(): string {
    const { agent, ompId, leaf } = this.position;
    return agent?.session ?? sessionId(ompId, leaf.boundary);
  }

  /** False for an entry that goes on from one before the position that this tree began at, or from one that is lost. */
  canPlace({ parentId }: Entry): boolean {
    return parentId === undefined || (parentId === null ? !this.position.leaf.id : this.#points.has(parentId));
  }

  changesSession(entry: Entry): boolean {
    return entry.type === 'reset_boundary' || this.#parentOf(entry).boundary !== this.position.leaf.boundary;
  }

  /** The events in `entry`, whose text is `line`. One that is written a second time has none. */
  add(entry: Entry, line: string): Event[] {
    const { position } = this;
    if (entry.type === 'title' || (entry.id && this.#points.has(entry.id))) return [];
    position.at = timestampOf(entry.timestamp ?? position.at) ?? position.at;
    if (entry.type === 'session') return this.#begin(entry);

    const parent = this.#parentOf(entry);
    // A side call's cost is recorded where that call began, and the conversation stays where it is.
    if (entry.type === 'model_usage' && parent !== position.leaf) {
      if (entry.id) this.#points.set(entry.id, parent);
      return [];
    }
    const isClear = entry.type === 'reset_boundary';
    const leaf = { ...(isClear ? { boundary: entry.id, last: null } : parent), id: entry.id };
    position.leaf = leaf;
    if (entry.id) this.#points.set(entry.id, leaf);

    const key = entry.id ?? stableId(line);
    const hasMoved = !position.agent && leaf.last !== (this.#given.get(leaf.boundary) ?? null);
    const events = [
      ...(hasMoved ? [this.#finish({ kind: 'rewind', to: leaf.last }, `${key}#rewind`)] : []),
      ...draftsOf(entry, (path) => this.#resolve(path)).map((draft, index) => this.#finish(draft, `${key}#${index}`)),
    ];
    leaf.last = events.at(-1)?.id ?? leaf.last;
    this.#given.set(leaf.boundary, leaf.last);
    return events;
  }

  #begin({ id, cwd }: Entry): Event[] {
    this.position.ompId = id || this.position.ompId;
    this.position.cwd ??= cwd;
    return [];
  }

  /** An entry whose parent is lost, to a damaged line perhaps, goes on from the one before it. */
  #parentOf({ parentId }: Entry): Point {
    if (parentId === null) return { last: null };
    return this.#points.get(parentId ?? '') ?? this.position.leaf;
  }

  /** A fork copies its entries with their ids. Each session gets events of its own, so that it outlives the other. */
  #finish({ key, ...draft }: Draft, name: string): Event {
    const { ompId, at, agent, calls } = this.position;
    const id = stableId('omp', agent?.session ?? '', ompId, name);
    if (draft.kind === 'call' && calls.push([key ?? '', id]) > CALLS_KEPT) calls.shift();
    if (draft.kind === 'result') {
      const index = calls.findLastIndex(([providerId]) => providerId === draft.call);
      draft.call = (index < 0 ? undefined : calls.splice(index, 1)[0]?.[1]) ?? '';
    }
    // What a subagent is told comes from its parent, never from a person.
    if (agent && draft.kind === 'prompt')
      return { id, at, agent: agent.name, kind: 'notice', topic: 'agent', text: draft.text };
    return { id, at, agent: agent?.name, ...draft };
  }

  /** By the rules of the system that wrote the session, which need not be this one. */
  #resolve(path: string): string {
    const { cwd } = this.position;
    if (!cwd || path.startsWith('~')) return path;
    return (posix.isAbsolute(cwd) ? posix : win32).resolve(cwd, path);
  }
}
