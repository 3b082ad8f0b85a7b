import type { FileChange } from '@carryon/core';
import { Argument, Option } from '@commander-js/extra-typings';
import { agreed } from '../../ask.ts';
import { BUILT_IN } from '../../harnesses.ts';
import { remark } from '../../output.ts';

/** Help and completion offer the built-in names. Any is taken, since the config can add more. */
export function offeringHarnesses<Input extends { argChoices?: string[] }>(input: Input): Input {
  return Object.assign(input, { argChoices: BUILT_IN.map(({ name }) => name) });
}

export const harnessArgument = (description: string) => offeringHarnesses(new Argument('[harness]', description));

export const scopeOption = (description: string) =>
  new Option('--scope <scope>', description).choices(['user', 'project'] as const);

/** A verb, and what it is done to. */
export type Step = [verb: string, object: string];

export function stepsOf(changes: FileChange[]): Step[] {
  return [...new Map(changes.map(({ path, action }) => [path, action]))].map(([path, action]) => [action, path]);
}

/** Not a table, which would break a long path over lines. */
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
