import { folded } from '../search/words.ts';

/** Ways of pointing at an earlier conversation. "Remember to" and "remember that" give an order instead. */
const POINTING = [
  /(?<!\bi (?:don't|can't|do not) )\b(?:remember|recall)\b(?! (?:to|also|you|me)\b|,|:| that (?:we|you|i|the|this|it)\b)|\b(?:remember|recall)(?= \w+ (?:\w+ )?we\b)|\bremind me\b(?! to\b)/,
  /\b(?:last|previous|other) time\b|\b(?:our|my) (?:last|previous|earlier|other|past) (?:session|conversation|chat)s?\b|\bthe other day\b/,
  /\ba while (?:ago|back)\b|\bback (?:then|when)\b|\bin the past\b|\brings? (?:a|any) bells?\b|\b(?:looks?|sounds?|feels?|seems?) familiar\b/,
  /\b(?:we|you) (?:discussed|decided|agreed|talked|mentioned|suggested)\b|\bi (?:forget|forgot) (?=wh|how)/,
  /\b(?:letztes mal|erinnerst du dich|la (?:última|otra) vez|te acuerdas|la dernière fois|tu te souviens|da última vez)|в прошлый раз|помнишь/,
  /之前|上次|上一次|以前|还记得|還記得|前回|この前|覚えて(?:る|い)|지난번|저번|예전에|기억나/,
];
/** These do so only beside a verb in the past: a program has its previous sessions too. */
const EARLIER = /\b(?:last|previous|earlier|other|past|old) (?:session|conversation|chat)s?\b|\bpreviously\b/gi;
/** These point to the past as well, and stay in the query for the date that they give. */
const DATED = /\byesterday\b|\blast (?:week|month|night|\w+day)\b|\b(?:day|week|month)s? ago\b/;

const QUESTION =
  /\?\W*$|^(?:(?:so|and|but|hmm|wait|ok|okay)\W+)?(?:wh\w+|how|did|didn't|was|wasn't|were|haven't|has|hasn't|tell me)\b/;
const REQUEST =
  /^\W*(?:(?:can|could|would|will|shall|should) (?:you|we|i)\b(?! tell| find out| check (?:wh|how|if))|please\b|let's\b|what if\b|if\b)/;
const PAST_VERB =
  '(?:\\w+[^e\\W]ed|[bs]een|(?:tak|giv|writt|brok|chos|gott|hidd)en|chose|broke|made|wrote|went|came|took|found|got|said|did|done|had|hit|ran|run into|saw|built|kept|left|told|led|met)';
/** A question is about the past if its verb is, or if it asks for the reason why things are as they are. */
const ASKS_OF_PAST = new RegExp(
  [
    "\\b(?:did|was|were|had)(?:n't)?\\b",
    `\\b(?<!\\bdo(?:es)? \\w+ )(?:have|has)(?:n't)? (?:\\w+ ){1,5}?${PAST_VERB}\\b`,
    `\\b(?:what|who|which(?: \\w+)?|(?:wh\\w+|how) (?:we|you)) ${PAST_VERB}\\b`,
    '\\b(?:ever|originally|used to|in the first place)\\b|\\b(?:before|already)\\W*$|\\bknown (?:issue|bug|problem|fix)',
    "\\bwhy (?:do|are|don't|aren't) we\\b|\\b(?:reason|rationale|history|story|decision) (?:for|behind|why|we|on|of)\\b",
  ].join('|'),
);
/** A statement that leans on the past: "like we did for the cart", "I think we hit this before". */
const LEANS_ON_PAST = new RegExp(
  `\\b(?:like|as|way|how|what|why|think|sure|swear|thought) (?:we|you)(?:'ve| have)? (?:already )?${PAST_VERB}\\b|\\b(?:we|i|you)(?:'ve| have)? ${PAST_VERB} .*\\b(?:before|earlier)\\W*$|\\b(?:fails|failing|broken?|happening|flak\\w+) again\\b`,
);
const WE_DID = new RegExp(`\\b(?:we|you)(?:'ve| have)? (?:previously )?${PAST_VERB}\\b`);
/** Such words make a sentence about the past one about longer ago than this conversation. */
const REACHES_BACK =
  /\b(?:ever|originally|used to|in the first place|known)\b|\bbefore(?::|\W*$)|\b(?:how|why|what|which|where|when)\b.* did we (?:fix|solve|deal|handle|get|decide|choose|pick|settle|go with|end up|switch|drop|stop)\b/;
/** Without those, these keep it in the present one: "did this succeed?" */
const STAYS_HERE = /\b(?:this|these|just|now|yet)\b/;

/** Words with which people ask about the past, and which the answer is unlikely to hold. */
const FRAMING =
  /\b(?:before|earlier|already|ever|originally|again|used to|in the first place|end(?:ed)? up|seen?|saw|tr(?:y|ied)|happen(?:ed)?|hit|(?:run|ran) into|(?:come|came) (?:across|up)|(?:go|went) (?:with|for)|settled? on|decided?|decision|cho(?:o?se)|pick(?:ed)?|reason|rationale|behind|history|story|fix(?:ed)?|solved?|dealt?|handled?|(?:get|got) (?:around|past)|think|thought|sure|swear|known(?: issue| bug| problem)?|like|same|way|tell|know|anyone|anything|something|thing|haven|hasn|weren|hadn|not|exactly|actually|pretty|hmm|okay|ok|wait|btw)\b/gi;
/** The question's own verb. The answer often has another: "what caused it?" and "it comes from…". */
const VERB = /(?<=\b(?:(?:did|do|have|had)(?:n't)? (?:we|you|i)|what|who) (?:ever |already )?)[a-z]+\b/gi;

/** A cue deep inside a pasted log or document is not the person speaking. */
const SPOKEN_LENGTH = 600;

export interface PastQuestion {
  /** The sentences that ask it, less the words that only frame it. */
  subject: string;
  /** The same without its verb. */
  topic: string;
  /** It speaks of another time or conversation, and is not merely put in the past tense. */
  isPointed: boolean;
}

/** What a prompt asks about the past, if anything. `cues` are further phrases that point there, in any letter case. */
export function pastQuestion(prompt: string, cues: readonly string[] = []): PastQuestion | undefined {
  const prose = prompt.replace(/```.*?(?:```|$)/gs, '\n').replaceAll('’', "'");
  const isLong = prose.length > 2 * SPOKEN_LENGTH;
  // A question that comes with a paste is about that, unless it says otherwise.
  const hasPaste = prompt.includes('```');
  const spoken = isLong ? `${prose.slice(0, SPOKEN_LENGTH)}\n${prose.slice(-SPOKEN_LENGTH)}` : prose;
  const own = cues.map((cue) => cue.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pointing = new RegExp([...POINTING.map(({ source }) => source), ...own].join('|'), 'gi');

  const sentences = spoken.split(/(?<=[.?!])\s+|(?<=[。？！])|\n+/);
  const reaches = sentences.map((sentence) => {
    const plain = folded(sentence);
    if (sentence.search(pointing) >= 0 || DATED.test(plain)) return 'far';
    if (plain.search(EARLIER) >= 0 && (isOfPast(plain) || WE_DID.test(plain))) return 'far';
    if (isLong || !isOfPast(plain)) return undefined;
    return REACHES_BACK.test(plain) ? 'far' : hasPaste || STAYS_HERE.test(plain) ? undefined : 'unclear';
  });
  // "The build is broken again. How did we fix it last time?" names its subject in the sentence before.
  const asked = sentences.filter((_, index) => reaches[index - 1] || reaches[index] || reaches[index + 1]);
  const unframed = (text: string) =>
    text.replace(pointing, ' ').replace(EARLIER, ' ').replace(FRAMING, ' ').replace(/["“”]/g, ' ').trim();
  const [subject, topic] = [unframed(asked.join(' ')), unframed(asked.join(' ').replace(VERB, ' '))];
  return /[\p{L}\p{N}]/u.test(subject) ? { subject, topic, isPointed: reaches.includes('far') } : undefined;
}

function isOfPast(sentence: string): boolean {
  return (
    LEANS_ON_PAST.test(sentence) || (QUESTION.test(sentence) && !REQUEST.test(sentence) && ASKS_OF_PAST.test(sentence))
  );
}
