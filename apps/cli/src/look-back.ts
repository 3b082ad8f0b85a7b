import type { Filters } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';

/** A command that looks back, with the filters that all of them take. */
export function lookingBack(name: string, Kind: new (name: string) => Command = Command) {
  return new Kind(name)
    .option('--all', 'look in every project')
    .addOption(
      new Option('--project <name>', "look in another project, given by its folder or that folder's name").conflicts(
        'all',
      ),
    )
    .option('--session <id>', 'look only in this session')
    .option('--harness <name>', "look only in this agent's sessions")
    .option('--since <when>', 'start at a date (2026-03-01), a time ago (7d), or yesterday, monday, "last week"')
    .option('--until <when>', 'end at such a time, and include it');
}

/** What to try when nothing was found. */
export function widerLook({ all, project, session, harness, since, until }: Filters): string {
  if ([project, session, harness, since, until].some((filter) => filter !== undefined))
    return 'Fewer filters may find more.';
  return all ? '`carryon ingest` reads new transcripts.' : 'Add --all to look in every project.';
}
