import { termsOf } from './words.ts';

/** English words that only hold a sentence together. They are indexed, for phrases and for queries with nothing else. */
const WORDS = `a an the this that these those some any each all both such other
  i me my mine myself we our ours you your yours he him his she her it its they them their
  am is are was were be been do does did have has had can could shall should will would may might must
  s t d m re ve ll don didn doesn isn wasn
  what which who whom whose when where why how many much
  and or but if so than then as because while also too very just there here please
  of to in on at by for with from into about up out over again`;

export const STOP_WORDS: ReadonlySet<string> = new Set(termsOf(WORDS));

/** A run of Chinese or Japanese that is long enough to be a clause, and the words that only hold one together. */
const CLAUSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]{5,}/gu;
const JOINTS =
  /[为為]?(?:什|怎)[么麼]|如何|我[们們]|[这那這][个個]|[的是了吗嗎呢]|(?<=[\p{sc=Han}\p{sc=Katakana}ー])[のはをがにでと]|です|ます|でした|ました/gu;

/** Pairs of characters that straddle such a word are rare by chance, and would weigh as if they were telling. */
export function withoutJoints(text: string): string {
  return text.replace(CLAUSE, (clause) => clause.replace(JOINTS, ' ').trim() || clause);
}
