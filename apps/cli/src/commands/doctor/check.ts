import { CarryonError, describeError } from '@carryon/core';
import { explained } from '../../faults.ts';

export interface Finding {
  /** A warning is something that works less well than it could. Only a failure sets the exit status. */
  status: 'ok' | 'warning' | 'failure' | 'skipped';
  text: string;
  remedy?: string;
  /** For a fault that can be mended with no loss and no choice to make. It says what it did. */
  fix?(): Promise<string>;
}

export interface Check {
  id: string;
  title: string;
  /** The checks that must not have failed for this one to be safe and to mean anything. */
  needs?: string[];
  /** Undefined if it does not apply here. An error counts as a failure. */
  run(): Promise<Finding | undefined>;
}

export type Result = Pick<Check, 'id' | 'title'> & Omit<Finding, 'fix'> & { fixable: boolean; fixed?: string };

export const ok = (text: string): Finding => ({ status: 'ok', text });

export const warning = (text: string, remedy: string, fix?: Finding['fix']): Finding => ({
  status: 'warning',
  text,
  remedy,
  fix,
});

export const failure = (text: string, remedy: string, fix?: Finding['fix']): Finding => ({
  ...warning(text, remedy, fix),
  status: 'failure',
});

export function failureOf(thrown: unknown): Finding {
  const error = explained(thrown);
  return CarryonError.is(error)
    ? failure(error.message, error.remedy)
    : failure(describeError(error), 'If that does not say what to do, please report it with `carryon logs`.');
}

/** In order, as a fix changes what later checks find. A fix counts only once its check has been run again. */
export async function* runChecks(checks: Check[], { fix }: { fix: boolean }): AsyncGenerator<Result> {
  const unsound = new Map<string, string>();
  for (const { id, title, needs = [], run } of checks) {
    const cause = needs.map((other) => unsound.get(other)).find(Boolean);
    let finding: Finding | undefined = cause
      ? { status: 'skipped', text: `Not checked until "${cause}" passes.` }
      : await run().catch(failureOf);
    let fixed: string | undefined;
    if (fix && finding?.fix) {
      try {
        fixed = await finding.fix();
        finding = await run();
      } catch (error) {
        finding = failureOf(error);
      }
    }
    if (!finding) continue;
    if (cause || finding.status === 'failure') unsound.set(id, cause ?? title);
    const { fix: mend, ...facts } = finding;
    yield { id, title, ...facts, fixable: !fix && mend !== undefined, fixed };
  }
}
