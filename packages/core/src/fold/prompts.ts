import type { EventOf } from '../models/event.ts';
import type { Prompt, SessionState } from '../models/state.ts';
import { clip, oneLine } from '../text.ts';

const PROMPTS_KEPT = 100;
const PROMPT_BYTES = 8000;

// Prompts are told apart by length alone, as no list of words covers every language. A wrong guess loses nothing:
// a baton also shows the first prompt and every prompt after the last request.
const BARE_WORDS = 2;
const REPLY_WORDS = 4;
const ANSWER_WORDS = 12;

let segmenter: Intl.Segmenter | undefined;

function hasAtMostWords(text: string, limit: number): boolean {
  if (text.length > limit * 12) return false;
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const words = [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike);
  // Japanese endings and particles come out as words of their own.
  const endings = words.filter(({ segment }) => /^\p{Script=Hiragana}+$/u.test(segment));
  return words.length - endings.length / 2 <= limit;
}

/** Whether a prompt is too short to open a topic of its own: "hi", "go on", "/init". */
export function isBare({ text }: Pick<Prompt, 'text'>): boolean {
  return hasAtMostWords(text, BARE_WORDS);
}

/** Whether a prompt only steers the request before it: "yes, go ahead please". */
function isReply(prompt: Prompt): boolean {
  return prompt.via === 'feedback' || (prompt.via !== 'command' && hasAtMostWords(prompt.text, REPLY_WORDS));
}

function openQuestion(state: SessionState): string | undefined {
  if (state.lastReply?.turn !== state.promptCount) return undefined;
  const line = state.lastReply.text.trimEnd().split('\n').at(-1) ?? '';
  return /[?？؟][*_\s]*$/.test(line) ? oneLine(clip(line, 240), 240) : undefined;
}

export function foldPrompt(state: SessionState, { id, at, text, via }: EventOf<'prompt'>): void {
  const prompt: Prompt = { id, at, text: clip(text, PROMPT_BYTES) };
  if (prompt.text !== text) prompt.clipped = true;
  if (via) prompt.via = via;
  const question = hasAtMostWords(text, ANSWER_WORDS) && openQuestion(state);
  if (question) prompt.answering = question;
  const ran = state.commands.at(-1);
  if (ran?.byUser && ran.turn === state.promptCount) prompt.after = { id: ran.id, command: ran.command };

  state.promptCount++;
  state.interrupted = false;
  state.prompts.push(prompt);
  if (state.prompts.length > PROMPTS_KEPT) state.prompts.splice(1, 1);

  const isNewGoal = !state.goal || (isBare(state.goal) && !isBare(prompt) && via !== 'feedback');
  if (isNewGoal) state.goal = prompt;
  if (isNewGoal || !isReply(prompt)) state.request = prompt;
}
