/**
 * Words that hint at what a prompt is. No list covers every language, so these only add to what length, punctuation
 * and the agent's response say, and a wrong guess costs a prompt its rank in a baton, never its place in the archive.
 * Each entry is the source of a regular expression.
 */
export interface Cues {
  /** "Never", "always", "from now on". */
  forGood: string[];
  /** "Do not", "must". */
  binding: string[];
  /** "Carry on". */
  goOn: string[];
}

const cues = (forGood: string, binding: string, goOn: string): Cues => {
  const list = (text: string) => text.split(/,\s+/).filter(Boolean);
  return { forGood: list(forGood), binding: list(binding), goOn: list(goOn) };
};

const english = cues(
  // "It never writes" and "never mind" state no rule.
  String.raw`(?<!["']|\b(?:is|was|are|were|it) )(?:never|always)(?! (?:mind|happen|been|\w+(?:[^su]s|[^e]ed)\b)),
    from now on, going forward, in future, under no circumstances, at all times, every time you, whenever, rule:`,
  String.raw`(?<!\b(?:i|they|it|these|those|that|which|still|why) )(?:don'?t|do not), must, mustn't, should not,
    shouldn't, not allowed, off.limits, avoid, remember, prefer, stick to, only use, use .* (?:only|instead|not|no),
    leave .* alone, keep .* (?:in mind|as is|unchanged), ^no \S+ \S+$, ^no (?:new|more), hands off, ^stop \w+ing`,
  String.raw`carry on, continue, go on, keep going, keep at it, proceed, pick (?:it )?up, where (?:we|you) left off,
    resume(?=\W*$| (?:the|our|your|work|what|where)), back to (?:it|work|what)`,
);

/** Languages in which a cue is a word of its own. */
export const SPACED: Record<string, Cues> = {
  english,
  arabic: cues(String.raw`لا .* أبدا\p{M}?, دائم\p{M}?ا\p{M}?`, '^لا', 'تابع, استمر'),
  czech: cues('nikdy, vždy', 'nesmíš', 'pokračuj'),
  dutch: cues('nooit, altijd, voortaan', 'mag niet', 'ga (?:door|verder)'),
  french: cues(
    'jamais, toujours(?! pas), désormais',
    String.raw`^ne \S+ pas, ^n'\S+ pas, évitez?`,
    'continu(?:e|ez|er|ons), repren(?:ds|ez|ons), poursui(?:s|vez)',
  ),
  german: cues(
    'nie, niemals, immer(?! noch), ab jetzt, ab sofort, auf keinen fall',
    'bitte (?:nicht|keine?), darfs?t, keinesfalls, nicht an, verwende',
    'weiter, weitermachen, fortfahren, fahre? fort',
  ),
  greek: cues('ποτέ, πάντα', '^μην?', 'συνέχισε'),
  hebrew: cues('לעולם, תמיד', '^אל', 'המשך'),
  hindi: cues('कभी, हमेशा', 'मत', 'जारी'),
  indonesian: cues('jangan pernah, selalu', 'jangan', 'lanjut(?:kan)?'),
  italian: cues('mai, sempre', '^non, evita', 'continua, continuiamo, prosegui'),
  polish: cues('nigdy, zawsze', 'nie wolno', 'kontynuuj'),
  portuguese: cues('nunca, sempre, a partir de agora', '^não, evite', 'continuar?, prossiga'),
  russian: cues('никогда, всегда, впредь', '^не, нельзя', 'продолж(?:ай|и|им|айте|аем)'),
  scandinavian: cues('aldri, aldrig, alltid, altid', 'får inte, må ikke', 'fortsätt, fortsæt, fortsett'),
  spanish: cues(
    'nunca, jamás, siempre, a partir de ahora',
    String.raw`^no \S+[ae]s, evita`,
    'continúa, continuemos, sigue, sigamos',
  ),
  turkish: cues('asla, her zaman', 'sakın', 'devam'),
  ukrainian: cues('ніколи, завжди', 'не можна', 'продовж(?:уй|и|уємо)'),
  vietnamese: cues('không bao giờ, luôn', 'đừng', 'tiếp tục'),
};

/** Languages in which a cue may stand anywhere. */
export const UNSPACED: Record<string, Cues> = {
  chinese: cues(
    '永[远遠], 始[终終], 一律, [绝絕][对對]?不, 千[万萬], 以[后後], 今[后後], 禁止',
    '不要, 不得, 不[许許准], [别別][动動改碰], 必[须須], [务務]必, [记記]住, 只[用能]',
    '继续, 繼續, 接着',
  ),
  japanese: cues('絶対, 決して, 常に, 必ず', 'ないで, しないこと', '続け, 続き, 再開'),
  korean: cues('절대, 항상, 앞으로, 반드시', '지 ?[마말]', '계속, 이어서'),
  thai: cues('ห้าม, เสมอ', 'อย่า', 'ทำต่อ'),
};
