import { rules } from '../rules/index.ts';
import type { ContextRule, CustomRule, TokenRule } from '../rules/rule.ts';
import { findAssignment, NAME_KEYWORDS } from './assignments.ts';
import { codeAt } from './code-at.ts';
import { COOKIE_KEYWORDS, findCookies } from './cookies.ts';
import { escapeRegExp } from './escape-regexp.ts';
import { KeywordIndex } from './keywords.ts';
import { findKubernetesSecrets, KUBERNETES_KEYWORDS } from './kubernetes.ts';
import { findLabelled, LABEL_KEYWORDS } from './labels.ts';
import { ARMOUR_KEYWORDS, findPrivateKeys } from './private-keys.ts';
import { capturedSpan, matchAt, type Report } from './span.ts';
import { createSurveyor, type Survey } from './survey.ts';
import { COLUMN_KEYWORDS, findInColumn, findInInsert, INSERT_KEYWORDS } from './tables.ts';
import { isFiller, isLocation, isRandom, isStandIn, isWordy } from './values.ts';

/**
 * Looks for a secret where one of its keywords starts, and returns the offset before which it need not be
 * called again. Never reading the same long stretch twice is what keeps a scan linear.
 */
type Matcher = (text: string, index: number, report: Report) => number;

function compileToken({ body, lead }: TokenRule, prefix: string): RegExp {
  const token = `${escapeRegExp(prefix)}(${body})`;
  if (lead) {
    const boundary = lead.startsWith('(?<!') ? '' : '(?<![A-Za-z0-9+])';
    return new RegExp(`(?<=${boundary}(${lead}))${token}[A-Za-z0-9]*`, 'y');
  }
  // Letters and digits alone also occur by chance inside encoded data, so such a token must stand clear of it.
  return /^[A-Za-z0-9]+$/.test(prefix)
    ? new RegExp(`(?<![A-Za-z0-9])(?<![\\w+-]{24})(?<![A-Za-z0-9+/]{40})()${token}(?![A-Za-z0-9+])`, 'y')
    : new RegExp(`(?<![A-Za-z0-9])()${token}[A-Za-z0-9]*`, 'y');
}

/** Every token has at least this many characters after its prefix, none of them white space. */
const SHORTEST_BODY = 12;

/** Many prefixes also start ordinary words, which end too soon. Seeing that is cheaper than trying a pattern. */
function isUnbroken(text: string, start: number): boolean {
  if (start + SHORTEST_BODY > text.length) return false;
  for (let index = start; index < start + SHORTEST_BODY; index++) if (codeAt(text, index) <= 32) return false;
  return true;
}

function tokenMatcher(rule: TokenRule, prefix: string): Matcher {
  let pattern: RegExp | undefined;
  return (text, index, report) => {
    if (!rule.lead && !isUnbroken(text, index + prefix.length)) return index;
    pattern ??= compileToken(rule, prefix);
    const match = matchAt(pattern, text, index);
    if (!match) return index;
    const { 0: token, 1: lead = '', 2: body = '' } = match;
    const drawn = lead + body;
    const isPhrase =
      /^[a-z]+$|^[A-Z]?[a-z]+(?:[A-Z][a-z]+)+$/.test(drawn) ||
      /^[a-z0-9]{1,15}(?:[_-][a-z0-9]{1,15}){2,}$/i.test(drawn);
    const isEmptyData = /^\w+$/.test(prefix) && drawn.length < 200 && /A{6}/.test(drawn) && !drawn.includes('%');
    if (!isFiller(drawn) && !isEmptyData && !(isPhrase && isWordy(drawn) && !/[a-z][A-Z]{2}/.test(drawn))) {
      report(rule.id, index - lead.length, index + token.length);
    }
    return index + token.length;
  };
}

function contextMatcher(rule: ContextRule): Matcher {
  let pattern: RegExp | undefined;
  return (text, index, report) => {
    pattern ??= new RegExp(rule.pattern, 'dy');
    const match = matchAt(pattern, text, index);
    if (!match) return index;
    const { start, end } = capturedSpan(match);
    const value = text.slice(start, end);
    const isSecret = rule.origin === 'generated' ? isRandom(value) && !isLocation(value) : isPassword(value);
    if (isSecret && !isStandIn(value)) report(rule.id, start, end);
    return end;
  };
}

/** Where only a password can stand, anything counts but a variable or a short word that prose might put there. */
function isPassword(value: string): boolean {
  const isVariable = /^\$\w+$|^[A-Z_]+$|^[\w-]*pass(?:word|wd)$/.test(value) && isWordy(value);
  return value.length >= 4 && !isVariable && !/^[a-z]{1,5}$/.test(value);
}

const wholeText =
  (find: (text: string, report: Report) => void): Matcher =>
  (text, _, report) => {
    find(text, report);
    return text.length;
  };

function buildIndex(): KeywordIndex<Matcher> {
  const index = new KeywordIndex<Matcher>();
  const add = (keywords: readonly string[], matcher: Matcher) => {
    for (const keyword of keywords) index.add(keyword, matcher);
  };
  for (const rule of rules) {
    if (rule.type === 'token') for (const prefix of rule.prefixes) index.add(prefix, tokenMatcher(rule, prefix));
    if (rule.type === 'context') add(rule.keywords, contextMatcher(rule));
  }
  add(NAME_KEYWORDS, findAssignment);
  add(COLUMN_KEYWORDS, findInColumn);
  add(INSERT_KEYWORDS, findInInsert);
  add(LABEL_KEYWORDS, findLabelled);
  add(COOKIE_KEYWORDS, findCookies);
  add(ARMOUR_KEYWORDS, wholeText(findPrivateKeys));
  add(KUBERNETES_KEYWORDS, wholeText(findKubernetesSecrets));
  return index;
}

let surveyor: ((text: string) => Survey<Matcher> | undefined) | undefined;

/** Surveys a text, with the keywords of the built-in rules. */
export function surveyText(text: string): Survey<Matcher> | undefined {
  surveyor ??= createSurveyor(buildIndex());
  return surveyor(text);
}

/** Runs every built-in rule whose keyword is in a text. A pattern is compiled when its keyword is first seen. */
export function findByKeyword(text: string, { keywords }: Survey<Matcher>, report: Report): void {
  const resumeAt = keywords.length > 1 ? new Map<Matcher, number>() : undefined;
  for (const { target: matcher, start } of keywords) {
    if (start < (resumeAt?.get(matcher) ?? 0)) continue;
    const next = matcher(text, start, report);
    if (next > start) resumeAt?.set(matcher, next);
  }
}

export function customFinder({
  id,
  pattern,
  ignoreCase,
  keywords,
}: CustomRule): (text: string, report: Report) => void {
  const compiled = new RegExp(pattern, ignoreCase ? 'dgi' : 'dg');
  const gate = keywords?.length ? new RegExp(keywords.map(escapeRegExp).join('|'), 'i') : undefined;
  return (text, report) => {
    if (gate && !gate.test(text)) return;
    for (const match of text.matchAll(compiled)) {
      const { start, end } = capturedSpan(match);
      // One finding for each line keeps the text's line numbers.
      for (const line of text.slice(start, end).matchAll(/[^\r\n]+/g)) {
        report(id, start + line.index, start + line.index + line[0].length);
      }
    }
  };
}
