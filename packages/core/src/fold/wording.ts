/**
 * What a prompt's words suggest. No list covers every language, so these only add to what length, punctuation and the
 * agent's response say, and a wrong guess costs a prompt its rank in a baton, never its place in the archive.
 */

/** Matches any of `words` as a word of its own, and any of `fragments` anywhere, for scripts that have no spaces. */
function anyOf(words: string, fragments: string): RegExp {
  const either = (list: string) =>
    list
      .trim()
      .split(/\s*,\s+/)
      .join('|');
  return new RegExp(`(?<![\\p{L}'’])(?:${either(words)})(?!\\p{L})|${either(fragments)}`, 'iu');
}

export const FOR_GOOD = anyOf(
  `(?<!["'“]|\\b(?:is|was|are|were|it) )(?:never|always)(?! (?:mind|happen|been|\\w+(?:[^su]s|[^e]ed)\\b)), from now on, going forward, in future, under no circumstances, at all times, every time you, as a rule,
   rule:, whenever, nie, niemals, immer(?! noch), ab jetzt, ab sofort, auf keinen fall, jamais, toujours(?! pas), désormais,
   nunca, jamás, siempre, sempre, a partir de (?:ahora|agora), mai, nooit, altijd, aldrig, alltid, nigdy, zawsze, nikdy, vždy,
   asla, her zaman, никогда, всегда, впредь, ніколи, завжди, ποτέ, πάντα, jangan pernah, selalu, không bao giờ, luôn,
   कभी, हमेशा, لا .* أبدا\\p{M}?, دائم\\p{M}?ا\\p{M}?, לעולם, תמיד`,
  '永远, 永遠, 始终, 始終, 一律, 绝不, 绝对不, 絕對不, 千万, 以后, 今后, 禁止, 絶対, 決して, 常に, 必ず, 今後, 절대, 항상, 앞으로, 반드시, ห้าม, เสมอ',
);

export const BINDING = anyOf(
  `(?<!\\b(?:i|they|it|these|those|that|which|still|why) )(?:don['’]?t|do not), must, mustn['’]t, should not, shouldn['’]t, avoid,
   remember, prefer, only use, use .* (?:only|instead|not|no), stick to, leave .* alone, keep .* (?:in mind|as is|unchanged),
   off.limits, not allowed, ^no (?!,)\\S+ \\S+$, ^stop \\w+ing, bitte (?:nicht|keine?), darfs?t, keinesfalls, \\S+ .* nicht an, verwende,
   ^ne \\S+ pas, n['’]\\S+ pas, évite[sz]?, ^no \\S+[ae]s, evit[ae], ^não, ^non, ^не, нельзя, jangan, đừng, मत, ^لا, ^אל`,
  '不要, 不得, 不许, 不准, 别动, 别改, 必须, 必須, 务必, 记住, 只用, 只能, ないで, しないこと, 지 마, 지 말, อย่า',
);

export const GO_ON = anyOf(
  `carry on, continue, go on, keep going, proceed, resume, pick (?:it )?up, where (?:we|you) left off, back to (?:it|what),
   weiter\\p{L}*, fortfahren, fahre? fort, continu\\p{L}+, continú\\p{L}+, repren\\p{L}+, poursui\\p{L}+, sigue, sigamos, prossiga, prosegui,
   ga (?:door|verder), fortsätt, fortsæt, kontynuuj, pokračuj, devam, продолж\\p{L}+, продовж\\p{L}+, lanjut\\p{L}*, tiếp tục, जारी, تابع, استمر, המשך`,
  '继续, 繼續, 接着, 続け, 続き, 再開, 계속, 이어서, ทำต่อ',
);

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
