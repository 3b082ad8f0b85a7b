/** Where the work stands: the last steps, what was found before them, the live problem, and what has been done for good. */
import { MERGES } from '../fold/lasting.ts';
import { closingReply, openQuestion, worth } from '../fold/replies.ts';
import type { FullState } from '../fold/state.ts';
import { sentencesOf } from '../fold/wording.ts';
import type { Failure, Remark, Step } from '../models/state.ts';
import { byteLength } from '../text.ts';
import { condensed } from './excerpt.ts';
import { message, point, withOutput } from './items.ts';
import type { Item } from './layout.ts';
import { describeLasting, isConflict, isStale, openErrors, relative, typedPrompts } from './parts.ts';

const STEPS_SHOWN = 10;
/** A shorter message only announces a call. */
const FINDING_BYTES = 110;
const ANNOUNCES = /[:：]\s*$|^(?:Now )?(?:let me|I'll) /i;

/** Operations that only move the worktree about, and soon stop mattering. */
const LOCAL = /^git (?:checkout|switch|pull|reset|worktree)/;
/** Without this, the commit that it undid would seem to stand. */
const UNDOES_COMMIT = /git reset [^;]*[~^]/;

const MARKS = { ok: '', error: 'FAILED: ', denied: 'Refused: ', interrupted: 'Interrupted: ', unknown: '' };

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function age(state: FullState, { turn, step = state.stepCount }: { turn: number; step?: number }): string {
  if (turn < state.promptCount) return `${counted(state.promptCount - turn, 'turn')} ago`;
  return step === state.stepCount ? 'just now' : `${counted(state.stepCount - step, 'call')} ago`;
}

/** The last steps since the turn `since`, with what the agent said between them, and what it had found before. */
export function trailOf(state: FullState, since: number, cwd: string | undefined, isKnown: (text: string) => boolean) {
  const closing = closingReply(state);
  const steps = state.steps
    .filter(({ turn, byUser }) => turn >= since || (byUser && turn === since - 1))
    .filter(({ missed, step }) => !missed || (!closing && step >= state.stepCount - 1))
    .slice(closing ? -4 : -STEPS_SHOWN);
  const start = Math.min(state.stepCount, ...steps.map(({ step }) => step - 1));
  const answers = new Set(typedPrompts(state).map(({ answer }) => answer?.id));
  const remarks = state.remarks.filter(({ id }) => !answers.has(id));
  // What the agent was saying when the user cut in is often what they had to correct.
  const stopped = new Set(state.prompts.flatMap(({ turn, answer }) => (answer ? [] : turn)));
  // The longer ago, the more a message must say.
  const isFinding = ({ turn, text }: Remark) =>
    byteLength(text) >= FINDING_BYTES * (turn >= since - 1 || text.includes('`') ? 1 : 2) &&
    (turn >= since || (!stopped.has(turn) && sentencesOf(text).length > Number(ANNOUNCES.test(text))));
  const isRecent = ({ turn, step }: Remark) => turn >= since && step >= start;
  const [live] = openErrors(state);
  const expected = new Set(state.errors.flatMap(({ id, passedOver }) => (passedOver ? id : [])));
  const isTold = ({ text }: Remark) => live?.tried?.some(({ said, step }) => said === text && step <= (live.step ?? 0));

  const stepItem = ({ id, subject, outcome, gist, byUser }: Step) =>
    withOutput(
      `${byUser ? 'The user ran: ' : ''}${expected.has(id) ? 'Exited with an error, and the agent went on: ' : MARKS[outcome]}${relative(subject, cwd)}`,
      id === live?.id ? 'see the live problem' : relative(gist, cwd),
      id,
    );
  const lastLabel = openQuestion(state) ? "It is waiting for the user's answer to this: " : 'Its last message: ';
  const saidItem = (remark: Remark) => (remark.id === closing?.id ? message(lastLabel, closing) : message('', remark));
  const said = remarks
    .filter(isRecent)
    .map((remark) => ({ ...remark, order: remark.step + 0.5, item: saidItem(remark) }));
  const done = steps.map((step) => ({ order: step.step, item: stepItem(step) }));

  const found = remarks
    .filter((remark) => !isRecent(remark) && isFinding(remark) && !isKnown(remark.text) && !isTold(remark))
    .map((remark) => ({ ...remark, item: message(`- (${age(state, remark)}) `, remark) }));
  const itemsOf = (list: { item: Item }[]) => list.map(({ item }) => item);
  const ofThisTask = [...found, ...said].filter(({ turn, text }) => turn >= since && byteLength(text) >= FINDING_BYTES);
  return {
    /** In reading order, as are `findings`. The other lists have the most important first. */
    trail: itemsOf([...said, ...done].sort((a, b) => a.order - b.order)),
    findings: itemsOf(found),
    lastWord: said.at(-1)?.item,
    steps: itemsOf(done).reverse(),
    narration: itemsOf(said).reverse(),
    latestFindings: itemsOf(ofThisTask.slice(-4)).reverse(),
    bestFindings: itemsOf(found.toSorted((a, b) => worth(b, state) - worth(a, state))),
  };
}

const VERDICTS = { test: 'Tests', lint: 'Lint', build: 'Build', format: 'Format' };

export function problemsOf(state: FullState, cwd: string | undefined) {
  const [live, ...others] = openErrors(state);
  const isNew = (other: Failure) =>
    !other.message || other.message.split('\n', 1)[0] !== live?.message.split('\n', 1)[0];
  const hasPassedInPart = ({ check }: Failure) => state.checks.findLast(({ kind }) => kind === check)?.outcome === 'ok';
  const failure = (each: Failure) => {
    const runs = (each.runs ?? 1) > 1 ? ` ${each.runs} times, most recently` : '';
    return withOutput(
      `\`${relative(each.subject, cwd)}\` failed${runs} ${age(state, each)}${hasPassedInPart(each) ? '; another such check has passed since' : ''}`,
      relative(each.message, cwd),
      each.id,
    );
  };
  const namesOf = (paths: string[]) =>
    [...new Set(paths.map((path) => path.replace(/^.*[\\/]/, '')))].slice(0, 5).join(', ');
  const [attempts, failedAt] = [live?.tried ?? [], live?.step ?? 0];
  const untested = namesOf(attempts.flatMap(({ step, paths }) => (step > failedAt ? paths : [])));
  const tried = [
    ...attempts
      .filter(({ step }) => step <= failedAt)
      .map(({ said, paths }) =>
        point('Tried, and it still failed: ', `${namesOf(paths)}${said ? `: ${condensed(said)}` : ''}`),
      ),
    ...(untested ? [point('Edited since, with no verdict yet: ', untested)] : []),
  ];
  const verdicts = Object.entries(VERDICTS).flatMap(([kind, name]) => {
    const last = state.checks.findLast((check) => check.kind === kind);
    if (!last || isStale(last) || (kind === 'format' && last.outcome === 'ok')) return [];
    const edits = last.editsSince > 0 ? `, with ${counted(last.editsSince, 'edit')} since` : '';
    const gist = last.gist && ` → ${last.gist}`;
    return point(
      `${name} last ${last.outcome === 'ok' ? 'passed' : 'FAILED'}${edits}: `,
      relative(`${last.command}${gist}`, cwd),
    );
  });
  const refused = state.blocked
    .filter(({ cleared, turn }) => !cleared && turn >= state.promptCount - 2)
    .map(({ subject }) => point('Refused by the user or a permission rule: ', relative(subject, cwd)))
    .reverse();
  return { live: live && failure(live), tried, others: others.filter(isNew).map(failure), verdicts, refused };
}

/** The latest first. */
export function lastingOf(state: FullState, cwd: string | undefined) {
  const conflicts = openErrors(state).filter(isConflict);
  const all = state.lasting
    .filter(({ id, operation }) => !(MERGES.test(operation) && conflicts.some((conflict) => conflict.id === id)))
    .filter(
      ({ operation, summary, turn = 0 }) =>
        turn >= state.promptCount - 1 ||
        UNDOES_COMMIT.test(summary) ||
        !operation.split(', ').every((name) => LOCAL.test(name)),
    )
    .reverse()
    .map(({ operation, summary, turn }) => {
      const when = turn === undefined ? '' : turn === state.promptCount ? '(this turn) ' : `(${age(state, { turn })}) `;
      return { operation, item: point(when, relative(describeLasting({ operation, summary }), cwd)) };
    });
  const operations = new Set(all.flatMap(({ operation }) => operation.split(', ')));
  const latestOfEach = [...operations]
    .sort((a, b) => Number(LOCAL.test(a)) - Number(LOCAL.test(b)))
    .map((name) => all.find(({ operation }) => operation.split(', ').includes(name))?.item);
  const [pushed = -1, committed = -1] = ['git push', 'git commit'].map((name) =>
    all.findIndex(({ operation }) => operation.includes(name)),
  );
  const unpushed =
    committed >= 0 && pushed > committed ? [point('', 'No push is on record since the last commit.')] : [];
  return {
    all: [...unpushed, ...all.map(({ item }) => item)],
    latestOfEach: [...latestOfEach.slice(0, 2), ...unpushed, ...latestOfEach.slice(2)],
  };
}
