import { SEARCH_KINDS, type SearchKind } from '@carryon/engine';
import { searchRemarks } from '@carryon/engine/text';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportHistory } from '../history-output.ts';
import { describeHit } from '../hit-output.ts';
import { lookingBack, widerLook } from '../look-back.ts';
import { TakingPastedText } from '../pasted-text.ts';

export const search = lookingBack('search', TakingPastedText)
  .description("Search this project's past sessions, notes and plans")
  .argument('<query...>', 'a question, an error message, a path or a name; "double quotes" ask for a phrase')
  .option('--kind <kinds>', `only ${SEARCH_KINDS.join(', ')}; commas join several`, parseKinds)
  .option('--tool <name>', 'only calls to this tool, and their results')
  .option('--file <path>', 'only calls that read or changed this file, and their results')
  .option('--limit <n>', 'at most this many hits', parseCount, 10)
  .option('--page <n>', 'a later page of as many', parseCount, 1)
  .option('--duplicates', 'list near-duplicates as hits of their own')
  .option('--keywords', 'do not search by meaning')
  .option('--json', 'print JSON')
  .action(async (words, { kind: kinds, page, json, ...request }) => {
    const found = await carryon.history.search(words.join(' '), {
      ...request,
      kinds,
      offset: (page - 1) * request.limit,
    });
    const { hits, next } = found;
    const isStyled = hits.length > 0 && !json && process.stdout.isTTY && process.stdout.hasColors();
    const text = [
      ...searchRemarks(found),
      ...hits.map((hit) => describeHit(hit, { all: request.all, isStyled })),
      ...(hits.length === 0 ? [page > 1 ? 'There are no more.' : `Nothing was found. ${widerLook(request)}`] : []),
      ...(hits.length > 0 && hits.every((hit) => 'weak' in hit && hit.weak) ? [widerLook(request)] : []),
      ...(next === undefined ? [] : [`--page ${page + 1} has more.`]),
    ].join('\n\n');
    if (isStyled) process.stdout.write(`${text}\n`);
    else
      await reportHistory(
        json,
        found,
        text,
        hits.map(({ id }) => id),
      );
  });

function parseKinds(text: string, earlier: SearchKind[] | undefined): SearchKind[] {
  const named = text.split(',').map((name) => {
    const kind = SEARCH_KINDS.find((each) => each === name.trim());
    if (!kind) throw new InvalidArgumentError(`The kinds are ${SEARCH_KINDS.join(', ')}.`);
    return kind;
  });
  return [...(earlier ?? []), ...named];
}
