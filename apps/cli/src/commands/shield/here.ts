import { describeError } from '@carryon/core';
import { findHome, locate, type ProjectShield, Shields } from '@carryon/engine/internal';
import { remark } from '../../output.ts';

/** The shield of the current folder. Whatever is wrong with its settings is reported, and it works on without them. */
export async function shieldHere() {
  const shields = new Shields(findHome(process.env), process.env);
  const shield: ProjectShield = await shields.of(await locate(process.cwd()));
  return {
    shields,
    shield,
    /** Says whether there were any. */
    reportProblems(): boolean {
      for (const problem of shield.problems) remark(`carryon: ${describeError(problem)}`);
      return shield.problems.length > 0;
    },
  };
}
