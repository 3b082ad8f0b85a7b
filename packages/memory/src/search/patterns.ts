import { folded } from './words.ts';

export const escapeRegExp = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** A phrase's words in order, with any punctuation or space between them. It is for {@link folded} text. */
export function phrasePattern(phrase: string): RegExp {
  const words = (folded(phrase).match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).join('[^\\p{L}\\p{N}]+');
  const start = /^[a-z\d]/.test(words) ? '(?<![a-z\\d])' : '';
  const end = /[a-z\d]$/.test(words) ? '(?![a-z\\d])' : '';
  return new RegExp(start + words + end, 'u');
}

/** A text as it was pasted. A terminal or a shell may have changed its white space. */
export interface Literal {
  /** In any letter case, and also inside longer words. */
  loose: RegExp;
  /** Between word boundaries, and in the same case if any capital was typed. */
  strict: RegExp;
}

export function literalOf(text: string): Literal {
  const source = text.trim().split(/\s+/).map(escapeRegExp).join('\\s+');
  const whole = `${/^\w/.test(source) ? '(?<![A-Za-z\\d])' : ''}${source}${/\w$/.test(source) ? '(?![A-Za-z\\d])' : ''}`;
  return { loose: new RegExp(source, 'i'), strict: new RegExp(whole, /\p{Lu}/u.test(text) ? '' : 'i') };
}
