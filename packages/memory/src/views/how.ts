import { posix } from 'node:path';
import { CarryonError, type Session } from '@carryon/core';
import { checkKind, type Invocation, invocationsIn, onlyLooks, textsIn } from '@carryon/core/internal';
import type { Archive } from '../archive.ts';
import { isOwnCall } from '../own-calls.ts';
import { termsOf } from '../search/words.ts';
import { tellingTerms } from '../work/lookup.ts';
import { scanSessions } from '../work/scan.ts';
import type { Step } from '../work/steps.ts';
import { shortPath } from './paths.ts';
import { isWithin, type Selection } from './selection.ts';

/** Anything longer is a script that was written for one occasion. */
const LONGEST = 300;
/** A word counts for most in the command itself, and for least in what the agent said on the way to it. */
const WEIGHTS = { command: 1, description: 0.8, remark: 0.5 };
const LEAST_FIT = 0.45;
/** Words that any question about a command may have. */
const FILLER = new Set(tellingTerms('run command execute use get way project repo'));
/** Harnesses whose shell stays in the folder that the last command left it in. */
const KEEPS_FOLDER = ['claude'];

/** A command that has worked. */
export interface Recipe {
  /** The last call in which it did. */
  id: string;
  sessionId: string;
  at: string;
  worktree: string;
  command: string;
  /** Where it ran, from the root of the worktree. */
  folder: string;
  /** What the agent called it. */
  description?: string;
  passed: number;
  failed: number;
  /** When it failed, if it has since it last worked. */
  failedAt?: string;
}

export interface HowOptions extends Selection {
  /** 5 by default. */
  limit?: number;
}

const fieldOf = ({ call }: Step, name: RegExp) => textsIn(call.input).find(([key]) => name.test(key))?.[1];

/** Follows a session's shell from folder to folder. It gives, for a step, where each of its programs ran. */
function folderTracker({ cwd, worktree, harness }: Session) {
  const [root = '', home = root] = [worktree, cwd].map((path) => path?.replaceAll('\\', '/'));
  const go = (from: string, to = '.') =>
    /^(?:[\\/~$]|\w:)/.test(to) ? to.replaceAll('\\', '/') : posix.join(from, to);
  const inWorktree = (path: string) =>
    path.replace(/\/$/, '') === root ? '.' : shortPath(path, root).replace(/(.)\/$/, '$1');
  let present = home;
  return (step: Step, command: string) => {
    const start = go(step.call.agent ? home : present, fieldOf(step, /^(?:cwd|workdir)$/));
    if (
      KEEPS_FOLDER.includes(harness) &&
      !step.call.agent &&
      step.result.outcome === 'ok' &&
      !/\(\s*cd /.test(command)
    ) {
      const end = go(start, invocationsIn(`${command}\ntrue`).at(-1)?.folder);
      present = `${end}/`.startsWith(`${root}/`) ? end : home;
    }
    return ({ folder }: Invocation) => inWorktree(go(start, folder));
  };
}

/** A program with what its command line set up for it. */
function withSetUp(invocation: Invocation, command: string): string {
  const all = invocationsIn(command);
  const before = all.slice(
    0,
    all.findIndex(({ text }) => text === invocation.text),
  );
  const setUp = before.filter(({ argv: [program = ''] }) => /^(?:source|\.|export|nvm)$/.test(program));
  return [...setUp, invocation].map(({ text }) => text).join(' && ');
}

/** The commands that have worked for what `words` describe, the likeliest first. */
export async function how(
  archive: Archive,
  words: string,
  { limit = 5, ...selection }: HowOptions = {},
): Promise<Recipe[]> {
  if (!words.trim()) throw new CarryonError('usage', 'The question is empty.', 'Say what the command should do.');
  const terms = tellingTerms(words);
  const wanted = terms.some((term) => !FILLER.has(term)) ? terms.filter((term) => !FILLER.has(term)) : terms;
  const found = new Map<
    string,
    { recipe?: Recipe; passes: Set<string>; failures: Set<string>; fit: number; uses: number }
  >();
  for await (const { session, steps, mask } of scanSessions(archive, selection, words)) {
    const foldersOf = folderTracker(session);
    for await (const step of steps) {
      if ('kind' in step || !step.run) continue;
      const { run, call, said } = step;
      const folderOf = foldersOf(step, run.command);
      if (!isWithin(selection, call.at) || isOwnCall(run)) continue;
      const description = fieldOf(step, /^(?:description|_?i)$/);
      const programs = [...run.passed, ...(run.culprit ? [run.culprit] : [])].filter((each) => !onlyLooks(each));
      for (const invocation of programs) {
        const [command, folder] = [withSetUp(invocation, run.command), folderOf(invocation)];
        // What a here-document held is not part of the text.
        if (command.length > LONGEST || command.includes('\n') || /<<\s*['"]?\w/.test(run.command)) continue;
        const key = JSON.stringify([session.project, folder, command]);
        const tally = found.get(key) ?? { passes: new Set(), failures: new Set(), fit: 0, uses: 0 };
        found.set(key, tally);
        // By time, since a fork begins with a copy of its parent's runs.
        (invocation === run.culprit ? tally.failures : tally.passes).add(call.at);
        if (invocation === run.culprit) continue;
        const isNext = said && call.position - said.position === 1;
        const fit = fitOf(wanted, {
          command: `${command} ${folder} ${checkKind(invocation) ?? ''}`,
          description: invocation === programs.at(-1) ? description : undefined,
          remark: isNext && programs.length === 1 ? said.text.slice(-200) : undefined,
        });
        tally.fit = Math.max(tally.fit, fit);
        if (fit >= LEAST_FIT) tally.uses++;
        if (tally.fit < LEAST_FIT || (tally.recipe && tally.recipe.at > call.at)) continue;
        const shown = mask({
          worktree: session.worktree,
          command,
          folder,
          description: programs.length === 1 ? description : undefined,
        });
        tally.recipe = { id: call.id, sessionId: session.id, at: call.at, ...shown, passed: 0, failed: 0 };
      }
    }
  }
  const ranked = [...found.values()].flatMap(({ recipe, passes, failures, fit, uses }) => {
    if (!recipe) return [];
    const failedAt = [...failures]
      .filter((at) => at > recipe.at)
      .sort()
      .at(-1);
    // Of commands that fit alike, the habitual and the plain one is the way, and the long one a special case.
    const score = (fit ** 3 * Math.log2(2 + uses)) / Math.sqrt(20 + recipe.command.length);
    return { score, recipe: { ...recipe, passed: passes.size, failed: failures.size, failedAt } };
  });
  return ranked
    .sort((a, b) => b.score - a.score || b.recipe.at.localeCompare(a.recipe.at))
    .slice(0, limit)
    .map(({ recipe }) => recipe);
}

/** The share of `wanted` that these texts hold, from 0 to 1. A word that none of them has costs more than its share. */
function fitOf(wanted: string[], texts: Record<keyof typeof WEIGHTS, string | undefined>): number {
  // What was called "unit and integration tests" is less the way to run either than what was called only that.
  const called = tellingTerms(texts.description ?? '').filter((term) => !FILLER.has(term));
  const focus = called.filter((term) => wanted.includes(term)).length / (called.length || 1);
  const held = (['command', 'description', 'remark'] as const).map((part) => ({
    weight: part === 'description' ? Math.max(WEIGHTS.remark, focus * WEIGHTS.description) : WEIGHTS[part],
    terms: new Set(termsOf(texts[part] ?? '')),
  }));
  const weights = wanted.map((term) => held.find(({ terms }) => terms.has(term))?.weight ?? 0);
  const missing = weights.filter((weight) => weight === 0).length;
  return (weights.reduce((sum, weight) => sum + weight, 0) / (wanted.length || 1)) * 0.8 ** missing;
}
