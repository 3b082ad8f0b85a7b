import type { FileChange } from '@carryon/core';
import { Argument, Option } from '@commander-js/extra-typings';
import { agreed } from '../../ask.ts';
import { HARNESSES } from '../../harnesses.ts';
import { remark } from '../../output.ts';

export const harnessArgument = (description: string) =>
  new Argument('[harness]', description).choices(HARNESSES.map(({ name }) => name));

export const scopeOption = (description: string) =>
  new Option('--scope <scope>', description).choices(['user', 'project'] as const);

/** A verb, and what it is done to. */
export type Step = [verb: string, object: string];

export function stepsOf(changes: FileChange[]): Step[] {
  return [...new Map(changes.map(({ path, action }) => [path, action]))].map(([path, action]) => [action, path]);
}

/** Not a table, which would cut a long path short. */
export function describeSteps(steps: Step[]): string {
  return steps.map(([verb, object]) => `  ${verb.padEnd(6)}  ${object}`).join('\n');
}

/** Shows what would be done, and asks. If the answer is no, the command has failed. */
export async function goAhead(steps: string, yes: boolean | undefined): Promise<boolean> {
  remark(`carryon will:\n${steps}\n`);
  if (await agreed('Go ahead?', yes)) return true;
  remark('Nothing was changed.');
  process.exitCode = 1;
  return false;
}
