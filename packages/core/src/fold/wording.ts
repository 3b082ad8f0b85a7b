import { type Cues, SPACED, UNSPACED } from './languages.ts';

/** Made when first needed: they take milliseconds, and most processes read no prompt. */
const patterns: Partial<Record<keyof Cues, RegExp>> = {};

/** Where `text` has its first cue of this kind, in any language, or -1. */
export function findCue(kind: keyof Cues, text: string): number {
  const either = (languages: Record<string, Cues>) =>
    Object.values(languages)
      .flatMap((cues) => cues[kind])
      .join('|');
  patterns[kind] ??= new RegExp(`(?<![\\p{L}'])(?:${either(SPACED)})(?!\\p{L})|${either(UNSPACED)}`, 'iu');
  return text.replace(/[’“]/g, "'").search(patterns[kind]);
}

export const ASKS = /[?？؟][*_)\s]*$/;

let segmenter: Intl.Segmenter | undefined;

export function hasAtMostWords(text: string, limit: number): boolean {
  if (text.length > limit * 12) return false;
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const words = [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike);
  // Japanese endings and particles come out as words of their own.
  const endings = words.filter(({ segment }) => /^\p{Script=Hiragana}+$/u.test(segment));
  return words.length - endings.length / 2 <= limit;
}

export function sentencesOf(text: string): string[] {
  return text
    .split(/\n|(?<=[.!?؟।])(?<!\b(?:e\.g|i\.e|etc|vs)\.|\d\.)\s+|(?<=[。！？])/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}
