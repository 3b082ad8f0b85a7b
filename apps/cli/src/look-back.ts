import type { Place } from '@carryon/core';
import { type Filters, type History, select } from '@carryon/engine/internal';
import type { Selection } from '@carryon/memory';
import { Command, Option } from '@commander-js/extra-typings';
import { withHistory } from './services.ts';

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

/** Runs a command of {@link lookingBack} on what its filters select. */
export function withSelection(
  filters: Filters,
  run: (history: History, selection: Selection, place: Place) => Promise<void>,
  choice = { needsReaders: false },
): Promise<void> {
  const { all, project, session } = filters;
  return withHistory(
    all || project !== undefined || session !== undefined,
    async (history) => {
      const { selection, place } = await select(history, process.cwd(), filters);
      await run(history, selection, place);
    },
    choice,
  );
}

/** What to try when nothing was found. */
export function widerLook({ all, project, session, harness, since, until }: Filters): string {
  if ([project, session, harness, since, until].some((filter) => filter !== undefined))
    return 'Fewer filters may find more.';
  return all ? '`carryon ingest` reads new transcripts.' : '--all looks in every project.';
}
