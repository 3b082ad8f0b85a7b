import type { Action, Event, EventOf } from '@carryon/core';
import { covers, judgeRun, signatureOf } from '@carryon/core/internal';

/** A call of the main conversation, with its result. */
export interface Attempt {
  call: EventOf<'call'>;
  result: EventOf<'result'>;
  /** What failed, as a program and its operands, or as a tool and its files. A command is judged by its output too. */
  failed?: string[];
  passed: string[][];
}

/** How often one thing went wrong. */
export type Tally = Map<string, number>;

export function attemptsIn(events: readonly Event[]): (Attempt | 'compaction')[] {
  const calls = new Map(events.flatMap((event) => (event.kind === 'call' && !event.agent ? [[event.id, event]] : [])));
  return events.flatMap((event): (Attempt | 'compaction')[] => {
    if (event.kind === 'compaction' && !event.agent) return ['compaction'];
    const call = event.kind === 'result' ? calls.get(event.call) : undefined;
    return call && event.kind === 'result' ? [judged(call, event)] : [];
  });
}

function judged(call: EventOf<'call'>, result: EventOf<'result'>): Attempt {
  const { action, tool } = call;
  if (action?.type === 'command') {
    const { culprit, passed } = judgeRun(action.command, result.outcome, result.text);
    return { call, result, failed: culprit && signatureOf(culprit), passed: passed.map(signatureOf) };
  }
  const subject = [tool, ...(action && 'paths' in action ? action.paths : [])];
  return {
    call,
    result,
    failed: result.outcome === 'error' ? subject : undefined,
    passed: result.outcome === 'ok' ? [subject] : [],
  };
}

const add = (tally: Tally, subject: string) => tally.set(subject, (tally.get(subject) ?? 0) + 1);
const pathsOf = (action: Action | undefined, type: 'read' | 'edit') => (action?.type === type ? action.paths : []);

/** Reads that returned just what the context already held. After a compaction it no longer does. */
export function repeatedReads(attempts: (Attempt | 'compaction')[]): Tally {
  const tally: Tally = new Map();
  const held = new Map<string, Set<string>>();
  for (const attempt of attempts) {
    if (attempt === 'compaction') held.clear();
    if (attempt === 'compaction') continue;
    // An edit that failed is as good a reason to read again as one that did not.
    for (const path of pathsOf(attempt.call.action, 'edit')) held.delete(path);
    if (attempt.result.outcome !== 'ok') continue;
    for (const path of pathsOf(attempt.call.action, 'read')) {
      // Some harnesses answer a repeated read with a short note in place of the text.
      const isRepeat =
        held.get(path)?.has(attempt.result.text) || /^.{0,40}\bunchanged since\b/i.test(attempt.result.text);
      if (isRepeat) add(tally, path);
      held.set(path, (held.get(path) ?? new Set<string>()).add(attempt.result.text));
    }
  }
  return tally;
}

/** Failures in a row of one command, however it is varied, or of one tool on one file, beyond the first. */
export function repeatedFailures(attempts: Attempt[]): Tally {
  let streaks: { signature: string[]; subject: string; count: number }[] = [];
  for (const { call, failed, passed } of attempts) {
    streaks = streaks.filter(({ signature }) => !passed.some((other) => covers(other, signature)));
    if (!failed) continue;
    const streak = streaks.find(({ signature }) => covers(signature, failed) || covers(failed, signature));
    const subject = call.action?.type === 'command' ? call.action.command.trim() : failed.join(' ');
    if (streak) Object.assign(streak, { signature: failed, subject, count: streak.count + 1 });
    else streaks.push({ signature: failed, subject, count: 1 });
  }
  return new Map(streaks.flatMap(({ subject, count }) => (count > 1 ? [[subject, count - 1]] : [])));
}

function texts(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(texts) : [];
}

const GIT_UNDO = /\bgit\s+(?:restore(?!\s+--staged)|checkout\s+(?:HEAD\s+)?--|reset\s+--hard)/;

/** Edits taken back: by one with the same texts the other way round, by writing an earlier version, or with git. */
export function undoneEdits(attempts: Attempt[]): Tally {
  const tally: Tally = new Map();
  const edits = new Map<string, string[][]>();
  for (const { call } of attempts.filter(({ result }) => result.outcome === 'ok')) {
    for (const path of pathsOf(call.action, 'edit')) {
      const present = texts(call.input);
      const earlier = edits.get(path) ?? [];
      const hasSameTexts = (other: string[]) =>
        other.length > 1 && String(other.toSorted()) === String(present.toSorted());
      const isMereRepeat = String(earlier.at(-1)) === String(present);
      if (!isMereRepeat && earlier.some(hasSameTexts)) add(tally, path);
      edits.set(path, [...earlier, present]);
    }
    const command = call.action?.type === 'command' && GIT_UNDO.test(call.action.command) ? call.action.command : '';
    for (const path of command ? [...edits.keys()] : []) {
      if (!command.includes(path.replace(/.*[\\/]/, '')) && !/--hard|\s\.(?:\s|$)/.test(command)) continue;
      add(tally, path);
      edits.delete(path);
    }
  }
  return tally;
}
