import { basename } from 'node:path';
import { styleText } from 'node:util';
import { oneLine, shortId } from '@carryon/core';
import { findAnywhere, isEntryHit, SEARCH_KINDS, type SearchKind } from '@carryon/engine/internal';
import type { Hit } from '@carryon/memory';
import type { EntryHit } from '@carryon/memory/knowledge';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { reportHistory } from '../history-output.ts';
import { lookingBack, withSelection } from '../look-back.ts';
import { count, localTime, remark } from '../output.ts';

export const search = lookingBack('search')
  .description("Search this project's past sessions, notes and plans")
  .argument('<query...>', 'a question, an error message, a path or a name; "double quotes" ask for a phrase')
  .option('--kind <kinds>', `only ${SEARCH_KINDS.join(', ')}; commas join several`, parseKinds)
  .option('--tool <name>', 'only calls to this tool, and their results')
  .option('--file <path>', 'only calls that read or changed this file, and their results')
  .option('--limit <n>', 'at most this many hits', parseCount, 10)
  .option('--keywords', 'leave the embedder out')
  .option('--json', 'print JSON')
  .showHelpAfterError('A query that starts with a dash goes after --, as in: carryon search -- --force')
  .action((words, { kind, tool, file, limit, keywords, json, ...filters }) =>
    withSelection(filters, async (services, selection, place) => {
      const { all } = filters;
      const { hits, warnings } = await findAnywhere(services, place, words.join(' '), {
        ...selection,
        kinds: kind,
        tool,
        file,
        limit,
        embedder: keywords ? undefined : services.embedder,
      });
      const gaps = services.archive.gaps();
      for (const warning of warnings) if (!gaps.includes(warning)) remark(`carryon: ${warning}`);
      if (hits.length > 0 && !json && process.stdout.isTTY && process.stdout.hasColors()) {
        process.stdout.write(
          `${hits.map((hit) => `${styleText('dim', heading(hit, all))}\n  ${highlighted(hit)}`).join('\n\n')}\n`,
        );
        return;
      }
      const none = `Nothing was found. ${all ? '`carryon ingest` reads new transcripts' : '--all searches every project'}.`;
      const text = hits.map((hit) => `${heading(hit, all)}\n  ${hit.snippet}`).join('\n\n') || none;
      await reportHistory(
        services,
        json,
        { hits, warnings, partial: gaps.length > 0 },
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

function heading(hit: Hit | EntryHit, all: boolean | undefined): string {
  if (isEntryHit(hit)) {
    const facts = [hit.id, hit.updated, `${hit.status} ${hit.kind}`, hit.title, all && hit.path];
    return facts.flatMap((fact) => (fact ? oneLine(fact, 300) : [])).join('  ');
  }
  const { id, at, kind, tool, sessionId, worktree, author, duplicates } = hit;
  const facts = [
    id,
    localTime(at),
    tool ? `${tool} ${kind}` : kind,
    `session ${shortId(sessionId)}`,
    author && `shared by ${author}`,
    all && basename(worktree),
    duplicates.length > 0 && `and ${count(duplicates.length, 'near-duplicate')}`,
  ];
  return facts.flatMap((fact) => (fact ? oneLine(fact, 100) : [])).join('  ');
}

function highlighted({ snippet, highlights }: Hit | EntryHit): string {
  const parts = highlights.map(
    ([start, end], index) =>
      snippet.slice(highlights[index - 1]?.[1] ?? 0, start) + styleText('bold', snippet.slice(start, end)),
  );
  return parts.join('') + snippet.slice(highlights.at(-1)?.[1] ?? 0);
}
