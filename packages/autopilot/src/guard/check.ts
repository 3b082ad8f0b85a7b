import { oneLine } from '@carryon/core';
import { type Call, programName } from './call.ts';
import type { Rule } from './rule.ts';
import { DATABASE_RULES } from './rules/databases.ts';
import { FILE_RULES } from './rules/files.ts';
import { GIT_RULES } from './rules/git.ts';
import { Reading } from './shell.ts';

/** In a pattern, words are separated by spaces, and `*` stands for any text within one word. */
export interface GuardPolicy {
  /** More to refuse: a program that is given these words, in any order and among any others. */
  deny?: readonly { command: string; reason?: string }[];
  /** Exceptions: a program with exactly these words. `*` never stands for `..` or for a variable. */
  allow?: readonly string[];
  /** Ids of built-in rules to leave out. */
  disabledRules?: readonly string[];
  /** What becomes of a command that cannot be parsed, if what can be made out of it is harmless. */
  unparsed?: 'refuse' | 'allow';
}

export interface CommandVerdict {
  allowed: boolean;
  /** For the agent: what the command would do, and a safer way. */
  reason?: string;
  /** A built-in rule's id, `custom` or `unparsed`. */
  ruleId?: string;
}

const RULES = [...FILE_RULES, ...GIT_RULES, ...DATABASE_RULES];
export const guardRules: readonly Omit<Rule, 'matches'>[] = RULES.map(({ id, harm, safer }) => ({ id, harm, safer }));

/** Judges a Bash command line by every program that it would run. It guards against accidents, and is no sandbox. */
export async function checkCommand(command: string, policy: GuardPolicy = {}): Promise<CommandVerdict> {
  const { deny = [], allow = [], disabledRules = [], unparsed = 'refuse' } = policy;
  const { calls, problem, textOf } = new Reading(command);
  for (const call of calls.filter((each) => !allow.some((pattern) => isExactly(pattern, each)))) {
    const rule = RULES.find(({ id, matches }) => !disabledRules.includes(id) && matches(call, textOf));
    if (rule) return refusal(rule.id, `${quoted(call)} would ${rule.harm}. ${rule.safer}`);
    const custom = deny.find(({ command: pattern }) => includes(pattern, call));
    if (custom) return refusal('custom', `${quoted(call)} is ruled out by the user. ${custom.reason ?? ''}`.trim());
  }
  if (!problem || unparsed === 'allow') return { allowed: true };
  return refusal('unparsed', `The command cannot be checked (${problem}). Simplify it, or split it into several.`);
}

const refusal = (ruleId: string, reason: string) => ({ allowed: false, ruleId, reason });

const quoted = ({ program, args, writes }: Call) =>
  `\`${oneLine([program, ...args, ...writes.filter((path) => path !== '/dev/null').map((path) => `> ${path}`)].join(' '), 120)}\``;

function wordsOf(pattern: string): [program: string, words: RegExp[]] {
  const [program = '', ...words] = pattern.trim().split(/\s+/);
  const source = (word: string) => word.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*');
  return [programName(program), words.map((word) => new RegExp(`^${source(word)}$`, 's'))];
}

function includes(pattern: string, { program, args }: Call): boolean {
  const [name, words] = wordsOf(pattern);
  return name === program && words.every((word) => args.some((arg) => word.test(arg)));
}

function isExactly(pattern: string, { program, args }: Call): boolean {
  const [name, words] = wordsOf(pattern);
  const isSafe = (arg: string) => !/\.\.|[$`]/.test(arg) || pattern.split(/\s+/).includes(arg);
  return (
    name === program && args.length === words.length && args.every((arg, at) => words[at]?.test(arg) && isSafe(arg))
  );
}
