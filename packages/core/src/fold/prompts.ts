import { isOnlyInjection, withoutInjections } from '../baton/markup.ts';
import type { EventOf } from '../models/event.ts';
import type { Prompt } from '../models/state.ts';
import { clip } from '../text.ts';
import { withoutBoilerplate } from './boilerplate.ts';
import { noteWords } from './mentions.ts';
import { closingReply, openQuestion } from './replies.ts';
import { noteAcknowledged, noteRules } from './rules.ts';
import type { FullState } from './state.ts';
import { openTasks } from './tasks.ts';
import { findCue, hasAtMostWords } from './wording.ts';

const PROMPTS_KEPT = 100;
const PROMPT_BYTES = 8000;
/** The latest answers stay long, since the next request often points into them: "do the second one". */
const ANSWERS = { long: 3, bytes: 800 };

// A wrong guess loses nothing: a baton shows the first prompt, the last request, and every prompt after that.
const BARE_WORDS = 2;
const REPLY_WORDS = 4;
const ANSWER_WORDS = 12;

/** Whether a prompt is too short to open a topic of its own: "hi", "go on", "/init". */
export function isBare({ text }: Pick<Prompt, 'text'>): boolean {
  return hasAtMostWords(text, BARE_WORDS);
}

/** Whether a prompt asks to go on with earlier work: "please carry on with what we were doing". */
export function asksToGoOn({ text }: Pick<Prompt, 'text'>): boolean {
  const start = hasAtMostWords(text, ANSWER_WORDS) ? findCue('goOn', text) : -1;
  // Further in, or as in "make the loop continue", the word is more likely what a new request is about.
  const lead = text.slice(0, start);
  return start >= 0 && hasAtMostWords(lead, REPLY_WORDS) && !/\b(?:the|an?|my|our|this)\b/i.test(lead);
}

/** Whether a prompt only steers the request before it: "yes, go ahead please". */
function isReply({ text, via, aside }: EventOf<'prompt'>): boolean {
  if (aside || via === 'feedback') return true;
  return via !== 'command' && (hasAtMostWords(text, REPLY_WORDS) || asksToGoOn({ text }));
}

export function foldPrompt(state: FullState, event: EventOf<'prompt'>): void {
  const { id, at, via } = event;
  if (isOnlyInjection(event.text)) return;
  const text = withoutBoilerplate(withoutInjections(event.text));
  const prompt: Prompt = { id, at, text: clip(text, PROMPT_BYTES), turn: state.promptCount + 1 };
  if (prompt.text !== text) prompt.clipped = true;
  if (via) prompt.via = via;
  const question = hasAtMostWords(text, ANSWER_WORDS) && openQuestion(state);
  if (question) prompt.answering = question;
  const ran = state.commands.at(-1);
  if (ran?.byUser && ran.turn === state.promptCount) prompt.after = { id: ran.id, command: ran.command };
  if (!event.aside) closeTurn(state);

  state.promptCount++;
  state.interrupted = false;
  state.prompts.push(prompt);
  if (state.prompts.length > PROMPTS_KEPT) state.prompts.splice(1, 1);

  const isEmpty = (other: Prompt) => isBare(other) || asksToGoOn(other);
  const isNewGoal = !state.goal || (isEmpty(state.goal) && !isEmpty(prompt) && via !== 'feedback' && !event.aside);
  if (isNewGoal) state.goal = { ...prompt };
  if (isNewGoal || !isReply(event)) state.request = { ...prompt };
  else prompt.follows = true;
  noteRules(state, prompt);
  noteWords(state, text);
}

/** Pairs the last prompt with the message that ended its turn, if one did. */
function closeTurn(state: FullState): void {
  const last = state.prompts.at(-1);
  const reply = closingReply(state);
  if (last && reply) {
    last.answer = { id: reply.id, text: reply.text };
    const since = state.request?.at ?? last.at;
    const hasChanged =
      state.files.some(({ edits, at }) => edits > 0 && at >= since) || state.lasting.at(-1)?.turn === last.turn;
    if (!hasChanged && openQuestion(state)) last.answer.asks = true;
    if (hasChanged && state.plan?.status === 'approved' && openTasks(state).length === 0) state.plan.finished = true;
    if (state.steps.at(-1)?.turn !== state.promptCount) noteAcknowledged(state, last);
  }
  for (const { answer } of state.prompts.slice(0, -ANSWERS.long).slice(-10)) {
    if (answer) answer.text = clip(answer.text, ANSWERS.bytes);
  }
}
