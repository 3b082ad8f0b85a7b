import type { Prompt } from '../models/state.ts';
import { byteLength } from '../text.ts';
import type { FullState } from './state.ts';
import { ASKS, findCue, hasAtMostWords, sentencesOf } from './wording.ts';

const RULES_KEPT = 40;
const RULE_BYTES = 400;
/** A longer prompt is mostly a paste or a specification, whose "must" and "never" are about its own subject. */
const TYPED_BYTES = 1500;

export const RULE_WEIGHTS = { stated: 4, binding: 3, acknowledged: 2, stressed: 1 };

function weightOf(sentence: string): number {
  if (ASKS.test(sentence) || byteLength(sentence) > RULE_BYTES || hasAtMostWords(sentence, 1)) return 0;
  const words = sentence.replace(/`[^`]*`/g, 'code').replace(/^[-*\d.\s]+/, '');
  if (findCue('forGood', words) >= 0) return RULE_WEIGHTS.stated;
  if (findCue('binding', words) >= 0) return RULE_WEIGHTS.binding;
  return /[!！]$|^make sure/i.test(words) && !hasAtMostWords(words, 4) ? RULE_WEIGHTS.stressed : 0;
}

export function addRule(state: FullState, id: string, text: string, weight: number): void {
  state.rules = state.rules.filter((rule) => rule.text !== text);
  state.rules.push({ id, turn: state.promptCount, text, weight });
  if (state.rules.length <= RULES_KEPT) return;
  const least = Math.min(...state.rules.map((rule) => rule.weight));
  // A rule from the start is as likely to hold as a new one, so those in the middle go first.
  const lightest = state.rules.filter((rule) => rule.weight === least);
  state.rules = state.rules.filter((rule) => rule !== lightest[Math.floor(lightest.length / 2)]);
}

/** Keeps the sentences of a prompt that read as rules. */
export function noteRules(state: FullState, { id, text }: Prompt): void {
  const prose = text.replace(/```.*?(?:```|$)/gs, '').replace(/^(?:>| {4}|\t).*/gm, '');
  const discount = byteLength(prose) > TYPED_BYTES ? 2.5 : 0;
  const found = sentencesOf(prose).map((sentence) => ({ sentence, weight: weightOf(sentence) - discount }));
  const weightiest = found.filter(({ weight }) => weight >= 1).slice(0, 12);
  for (const { sentence, weight } of weightiest) addRule(state, id, sentence, weight);
}

/** In any language, a statement that the agent only acknowledged, with no call, was meant for later. */
export function noteAcknowledged(state: FullState, { id, text, via, follows, answer }: Prompt): void {
  if (!answer || via || follows || byteLength(text) > RULE_BYTES || byteLength(answer.text) > 240) return;
  if (/[?？؟]/.test(text) || state.rules.some((rule) => rule.id === id)) return;
  addRule(state, id, text, RULE_WEIGHTS.acknowledged);
}
