import type { Filters } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';

/** A command that looks back, with the filters that all of them take. */
export function lookingBack(name: string) {
  return new Command(name)
    .option('--all', 'in every project')
    .addOption(
      new Option('--project <name>', "in another project, by its folder or that folder's name").conflicts('all'),
    )
    .option('--session <id>', 'in one session')
    .option('--harness <name>', "in one harness's sessions")
    .option('--since <when>', 'from a date (2026-03-01), a span ago (7d), or yesterday, monday, "last week"')
    .option('--until <when>', 'up to and including such a time');
}

/** What to try when nothing was found. */
export function widerLook({ all, project, session, harness, since, until }: Filters): string {
  if ([project, session, harness, since, until].some((filter) => filter !== undefined))
    return 'Fewer filters may find more.';
  return all ? '`carryon ingest` reads new transcripts.' : '--all looks in every project.';
}
