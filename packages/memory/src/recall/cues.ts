import { folded } from '../search/words.ts';

/** Ways of pointing at an earlier conversation. "Remember to" and "remember that" give an order instead. */
const BUILT_IN = [
  /\b(?:remember|recall)\b(?! to\b|,|:| that (?:we|you|i|the|this|it)\b| me\b)|\bremind me\b(?! to\b)/,
  /\b(?:last|previous|earlier|other|past) (?:time|session|conversation|chat)s?\b|\bthe other day\b|\bpreviously\b/,
  /\b(?:did|have|had|didn't|haven't) (?:we|i)\b(?= \w)|\b(?:we|you) (?:discussed|decided|agreed|talked|mentioned|suggested)\b/,
  /之前|上次|上一次|以前|还记得|還記得|前回|この前|覚えて(?:る|い)|지난번|저번|예전에|기억나/,
];
/** These point to the past as well, and stay in the query for the date that they give. */
const DATED = /\byesterday\b|\blast (?:week|month|night|\w+day)\b|\b(?:day|week|month)s? ago\b/;

/** A cue deep inside a pasted log or document is not the person speaking. */
const SPOKEN_LENGTH = 600;

/**
 * What a prompt asks about the past: the sentences that point there, with those beside them, less the pointing
 * words. Undefined if it does not. `cues` are further phrases, matched in any letter case.
 */
export function pastQuestion(prompt: string, cues: readonly string[] = []): string | undefined {
  const prose = prompt.replace(/```.*?(?:```|$)/gs, '\n').replaceAll('’', "'");
  const spoken =
    prose.length > 2 * SPOKEN_LENGTH ? `${prose.slice(0, SPOKEN_LENGTH)}\n${prose.slice(-SPOKEN_LENGTH)}` : prose;
  const own = cues.map((cue) => cue.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pointing = new RegExp([...BUILT_IN.map(({ source }) => source), ...own].join('|'), 'gi');

  const sentences = spoken.split(/(?<=[.?!])\s+|(?<=[。？！])|\n+/);
  const points = sentences.map((sentence) => sentence.search(pointing) >= 0 || DATED.test(folded(sentence)));
  if (!points.includes(true)) return undefined;
  // "The build is broken again. How did we fix it last time?" names its subject in the sentence before.
  const asked = sentences.filter((_, index) => points[index - 1] || points[index] || points[index + 1]);
  return asked.join(' ').replace(pointing, ' ').replace(/["“”]/g, ' ').trim() || undefined;
}
