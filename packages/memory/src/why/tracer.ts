import type { Archive } from '../archive.ts';
import { namesIn } from '../search/facets.ts';
import type { Selection } from '../views/selection.ts';
import { hunksOf } from '../work/edits.ts';
import { endsWithPath, findEvents, locate, tellingTerms, visibleSession } from '../work/lookup.ts';
import { cameToNothing, latestFirst, type Stored } from '../work/steps.ts';
import { Code, type Span } from './code.ts';
import { type Match, matchLine, type Writing } from './match.ts';
import { shownIn } from './numbered.ts';

const EDITS_OF_FILE = 1000;
const EDITS_WITH_WORDS = 60;
/** This much has to agree before an edit of another file is taken for the source of a line. */
const LEAST_ELSEWHERE = 40;
/** Commands that put text into a file. */
const WRITES = /(?<![\d&=-])>(?!&| ?\/dev)|\btee\b|\b(?:sed|perl)\b.* -\w*i|\.write(?:_text|File\w*)?\(/;
/** Commits keep whole seconds, and two clocks differ. */
const SLACK_MS = 2000;

/** A file, as it is or was. */
export interface Traced {
  /** Its path from the root of the worktree, and then those that it had before. */
  paths: string[];
  /** Masked as the archive is, or a line with a secret would not be recognised. */
  text: string;
  /** When it had this text, if not now. Later edits are passed over. */
  at?: Date;
}

export interface Source extends Match {
  call: Stored<'call'>;
  /** The file that was edited, if it is none of the traced one's paths. */
  elsewhere?: string;
  /** The call did no more than move the line, and where it came from is not on record. */
  isMove?: boolean;
}

interface Edit {
  call: Stored<'call'>;
  isHere: boolean;
  paths: string[];
  writings: Writing[];
}

/** Finds the edits that wrote a file's lines. It goes by their text, so their numbers and commits may have changed. */
export class Tracer {
  readonly #file: Code;
  readonly #lines: string[];
  readonly #edits = new Map<string, Edit>();
  readonly #asked = new Set<string>();
  readonly #counts = new Map<string, Promise<boolean>>();

  private constructor(
    private readonly archive: Archive,
    private readonly selection: Selection,
    private readonly traced: Traced,
  ) {
    this.#file = new Code(traced.text);
    this.#lines = traced.text.split(/\r\n?|\n/);
  }

  static async of(archive: Archive, selection: Selection, traced: Traced): Promise<Tracer> {
    const tracer = new Tracer(archive, selection, traced);
    for (const file of traced.paths) {
      await tracer.#load({ isEdit: true, file, limit: EDITS_OF_FILE });
      await tracer.#load({ words: namesIn(file).at(-1), limit: EDITS_OF_FILE });
    }
    return tracer;
  }

  /** Whether a line has enough on it to be traced: not only white space and punctuation that a formatter owns. */
  hasCode(number: number): boolean {
    const [start, end] = this.#file.line(number);
    return end - start > 1;
  }

  /** The edit that wrote a line. `existedAt` is when the line is known to have been there, as by its commit. */
  async sourceOf(number: number, existedAt?: Date): Promise<Source | undefined> {
    if (!this.hasCode(number)) return undefined;
    const span = this.#file.line(number);
    const line = this.#file.text.slice(...span);
    const words = this.#lines[number - 1] ?? '';
    if (tellingTerms(words).length > 1) await this.#load({ isEdit: true, words, limit: EDITS_WITH_WORDS });

    const found: (Match & { edit: Edit; isOverwrite: boolean })[] = [];
    for (const edit of this.#edits.values()) {
      for (const writing of edit.writings) {
        const match = matchLine(this.#file, span, writing);
        if (match && (await this.#tookEffect(edit))) found.push({ ...match, edit, isOverwrite: !writing.before });
      }
    }
    const whole = found.filter(({ isWhole }) => isWhole);
    const candidates = (whole.length > 0 ? whole : found).sort((a, b) => latestFirst(a.edit.call, b.edit.call));
    const isHere = ({ edit }: (typeof found)[number]) => edit.isHere;
    let mover: Source | undefined;
    let takenFrom: string[] = [];
    for (const { edit, isOverwrite, ...match } of candidates) {
      if (mover && edit.call.at > mover.call.at) continue;
      const isFollowed = edit.isHere || edit.paths.some((path) => takenFrom.some((from) => isSameFile(path, from)));
      if (!isFollowed && (candidates.some(isHere) || match.length < LEAST_ELSEWHERE)) continue;
      if (isOverwrite && (await this.#wasThere(edit, span, existedAt))) continue;
      const source = { ...match, call: edit.call, elsewhere: edit.isHere ? undefined : edit.paths[0] };
      const removal = await this.#removalBeside(edit, line);
      if (!removal) return source;
      mover = { ...source, isMove: true };
      takenFrom = removal.paths;
    }
    return mover;
  }

  async #load(wanted: { isEdit?: boolean; file?: string; words?: string; limit: number }): Promise<void> {
    const postings = await locate(this.archive, this.selection, { kind: 'call', ...wanted });
    const fresh = postings.filter(({ session, position }) => !this.#asked.has(`${session} ${position}`));
    for (const { session, position } of fresh) this.#asked.add(`${session} ${position}`);
    for (const call of fresh.length > 0 ? await this.archive.store.eventsAt(fresh) : []) {
      const isLater = this.traced.at && Date.parse(call.at) > this.traced.at.getTime() + SLACK_MS;
      const edit = call.kind === 'call' && !isLater && this.#editOf(call);
      if (edit) this.#edits.set(call.id, edit);
    }
  }

  #editOf(call: Stored<'call'>): Edit | undefined {
    const { action } = call;
    const { paths } = this.traced;
    if (action?.type === 'command') {
      const isNamed = paths.some((path) => action.command.includes(namesIn(path).at(-1) ?? path));
      if (!isNamed || !WRITES.test(action.command) || /\bgit commit\b/.test(action.command)) return undefined;
      return { call, isHere: true, paths, writings: [{ after: new Code(action.command) }] };
    }
    if (action?.type !== 'edit') return undefined;
    const writings = hunksOf(call).map(({ before, after, isEverywhere }) => ({
      before: before === undefined ? undefined : new Code(before),
      after: new Code(after),
      isEverywhere,
    }));
    const isHere = action.paths.some((edited) => paths.some((path) => endsWithPath(edited, path)));
    return { call, isHere, paths: action.paths, writings };
  }

  #tookEffect({ call }: Edit): Promise<boolean> {
    const check = async () =>
      (await visibleSession(this.archive, call.sessionId)) !== undefined &&
      !(await cameToNothing(this.archive.store, call));
    const counts = this.#counts.get(call.id) ?? check();
    this.#counts.set(call.id, counts);
    return counts;
  }

  /** Whoever writes a whole file again keeps most of its lines, and is not their author. */
  async #wasThere({ call, paths: [file] }: Edit, span: Span, existedAt?: Date): Promise<boolean> {
    if (existedAt && Date.parse(call.at) > existedAt.getTime() + SLACK_MS) return true;
    const isIn = (code?: Code) => code !== undefined && code.findAlike(this.#file, span).length > 0;
    const isEarlier = (other: Edit) => other.isHere && latestFirst(other.call, call) > 0;
    const earlier = [...this.#edits.values()].filter(isEarlier).sort((a, b) => latestFirst(a.call, b.call));
    for (const edit of earlier) {
      const tells = edit.writings.some(
        ({ before, after }) => isIn(after) || isIn(before) || (!before && edit.call.action?.type === 'edit'),
      );
      if (tells && (await this.#tookEffect(edit))) return edit.writings.some(({ after }) => isIn(after));
    }
    const seen = await findEvents(this.archive, { sessionId: call.sessionId }, { kind: 'result', file, limit: 20 });
    return seen.some(
      ({ position, text }) => position < call.position && isIn(new Code(shownIn(text)?.join('\n') ?? '')),
    );
  }

  /** The edit with which the same turn took the line out of another place, if one did. */
  async #removalBeside({ call }: Edit, line: string): Promise<Edit | undefined> {
    const removes = ({ before, after }: Writing) => before && before.find(line).length > after.find(line).length;
    for (const other of this.#edits.values()) {
      if (other.call.sessionId !== call.sessionId || !other.writings.some(removes)) continue;
      // A short line is in many places, and to lose one is no sign of a move.
      if (line.length < 16 || !(await this.#tookEffect(other))) continue;
      const [after = 0, before] = [other.call.position, call.position].sort((a, b) => a - b);
      const prompts = await this.archive.store.events(call.sessionId, { after, before, kind: 'prompt', limit: 1 });
      if (prompts.length === 0) return other;
    }
    return undefined;
  }
}

/** One file has another full path in each clone and worktree. */
function isSameFile(a: string, b: string): boolean {
  return namesIn(a).at(-1) === namesIn(b).at(-1);
}
