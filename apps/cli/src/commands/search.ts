import { findAnywhere, SEARCH_KINDS, type SearchKind, searchRemarks } from '@carryon/engine/internal';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { reportHistory } from '../history-output.ts';
import { describeHit } from '../hit-output.ts';
import { lookingBack, widerLook, withSelection } from '../look-back.ts';
import { remark } from '../output.ts';

export const search = lookingBack('search')
  .description("Search this project's past sessions, notes and plans")
  .argument('<query...>', 'a question, an error message, a path or a name; "double quotes" ask for a phrase')
  .option('--kind <kinds>', `only ${SEARCH_KINDS.join(', ')}; commas join several`, parseKinds)
  .option('--tool <name>', 'only calls to this tool, and their results')
  .option('--file <path>', 'only calls that read or changed this file, and their results')
  .option('--limit <n>', 'at most this many hits', parseCount, 10)
  .option('--page <n>', 'a later page of as many', parseCount, 1)
  .option('--duplicates', 'list near-duplicates as hits of their own')
  .option('--keywords', 'leave the embedder out')
  .option('--json', 'print JSON')
  .showHelpAfterError('A query that starts with a dash goes after --, as in: carryon search -- --force')
  .action((words, { kind, tool, file, limit, page, duplicates, keywords, json, ...filters }) =>
    withSelection(filters, async (services, selection, place) => {
      const found = await findAnywhere(services, place, words.join(' '), {
        ...selection,
        kinds: kind,
        tool,
        file,
        limit,
        offset: Math.max(0, page - 1) * limit,
        collapse: !duplicates,
        embedder: keywords ? undefined : services.embedder,
      });
      const { hits, warnings, next } = found;
      const gaps = services.archive.gaps();
      for (const warning of warnings) if (!gaps.includes(warning)) remark(`carryon: ${warning}`);

      const isStyled = hits.length > 0 && !json && process.stdout.isTTY && process.stdout.hasColors();
      const text = [
        ...searchRemarks(found),
        ...hits.map((hit) => describeHit(hit, { all: filters.all, isStyled })),
        ...(hits.length === 0 ? [page > 1 ? 'There are no more.' : `Nothing was found. ${widerLook(filters)}`] : []),
        ...(next === undefined ? [] : [`--page ${Math.max(page, 1) + 1} has more.`]),
      ].join('\n\n');
      if (isStyled) process.stdout.write(`${text}\n`);
      else
        await reportHistory(
          services,
          json,
          { ...found, partial: gaps.length > 0 },
          { text, ids: hits.map(({ id }) => id) },
        );
    }),
  );

function parseKinds(text: string, earlier: SearchKind[] | undefined): SearchKind[] {
  const named = text.split(',').map((name) => {
    const kind = SEARCH_KINDS.find((each) => each === name.trim());
    if (!kind) throw new InvalidArgumentError(`The kinds are ${SEARCH_KINDS.join(', ')}.`);
    return kind;
  });
  return [...(earlier ?? []), ...named];
}
