import type { EventOf } from '../models/event.ts';
import type { Remark, SessionState } from '../models/state.ts';
import { byteLength, clip, oneLine } from '../text.ts';
import { noteWords } from './mentions.ts';
import type { FullState } from './state.ts';
import { ASKS, sentencesOf } from './wording.ts';

const KEPT = { remarks: 40, latest: 16, remarkBytes: 2000, replyBytes: 4000 };

export function foldReply(state: FullState, { id, text }: EventOf<'reply'>): void {
  const when = { turn: state.promptCount, step: state.stepCount };
  state.lastReply = { id, text: clip(text, KEPT.replyBytes), ...when };
  state.remarks.push({ id, text: clip(text, KEPT.remarkBytes), ...when });
  if (state.remarks.length > KEPT.remarks) {
    const [least] = state.remarks.slice(0, -KEPT.latest).sort((a, b) => worth(a, state) - worth(b, state));
    state.remarks = state.remarks.filter((remark) => remark !== least);
  }
  noteWords(state, text);
}

/** How likely a message is to hold a finding that still matters. One that only announces a call is short. */
export function worth({ text, turn, step }: Remark, now: FullState): number {
  const substance = Math.min(byteLength(text), 600) * (/`|\w\.\w+:\d/.test(text) ? 1.5 : 1);
  return substance / (1 + (now.promptCount - turn) / 2 + (now.stepCount - step) / 100);
}

/** The message with which the agent ended the present turn. None if it has made a call since, or was stopped. */
export function closingReply({ lastReply, promptCount, stepCount = 0, interrupted, steps = [] }: SessionState) {
  if (lastReply?.turn !== promptCount || interrupted) return undefined;
  const later = steps.filter(({ step }) => step > (lastReply.step ?? stepCount));
  const calls = stepCount - (lastReply.step ?? stepCount);
  return calls === later.filter(({ byUser }) => byUser).length ? lastReply : undefined;
}

/** What the agent's closing message asks the user, with the choices that it lists after the question. */
export function openQuestion(state: SessionState): string | undefined {
  const lines = (closingReply(state)?.text ?? '').split('\n').filter((line) => line.trim());
  const start = lines.findLastIndex((line) => sentencesOf(line).some((sentence) => ASKS.test(sentence)));
  const rest = lines.slice(start + 1);
  if (start < 0 || rest.filter((line) => !/^\s*(?:[-*]|\w[.)])\s/.test(line)).length > 1) return undefined;
  const sentences = sentencesOf(lines[start] ?? '');
  const asking = sentences.slice(sentences.findIndex((sentence) => ASKS.test(sentence)));
  return oneLine([...asking, ...rest].join(' '), 400);
}
