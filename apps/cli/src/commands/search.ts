import { basename } from 'node:path';
import { styleText } from 'node:util';
import { oneLine, shortId } from '@carryon/core';
import { findAnywhere, isEntryHit, SEARCH_KINDS, type SearchKind } from '@carryon/engine/internal';
import type { Hit } from '@carryon/memory';
import type { EntryHit } from '@carryon/memory/knowledge';
import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { parseCount, parseMoment } from '../arguments.ts';
import { reportHistory } from '../history-output.ts';
import { count, localTime, remark } from '../output.ts';
import { scopeOf } from '../selection.ts';
import { withHistory } from '../services.ts';

export const search = new Command('search')
  .description("Search this project's past sessions, notes and plans")
  .argument('<query...>', 'a question, an error message, a path or a name; "double quotes" ask for a phrase')
  .option('--all', 'in every project')
  .option('--session <id>', 'in one session')
  .option('--harness <name>', "in one harness's sessions")
  .option('--kind <kinds>', `only ${SEARCH_KINDS.join(', ')}; commas join several`, parseKinds)
  .option('--tool <name>', 'only calls to this tool, and their results')
  .option('--file <path>', 'only calls that read or changed this file, and their results')
  .option('--since <when>', 'from a date (2026-03-01), or within a span (7d)', parseMoment)
  .option('--until <when>', 'up to and including a date, or up to a span ago', parseEnd)
  .option('--limit <n>', 'at most this many hits', parseCount, 10)
  .option('--keywords', 'leave the embedder out')
  .option('--json', 'print JSON')
  .showHelpAfterError('A query that starts with a dash goes after --, as in: carryon search -- --force')
  .action((words, { all, session, kind, keywords, json, ...filters }) =>
    withHistory(
      all || session !== undefined,
      async (services) => {
        const here = await services.places.of(process.cwd());
        const { hits, warnings } = await findAnywhere(services, here, words.join(' '), {
          ...filters,
          ...(await scopeOf(services, { all, session })),
          kinds: kind,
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
      },
      { needsReaders: false },
    ),
  );

function parseKinds(text: string, earlier: SearchKind[] | undefined): SearchKind[] {
  const named = text.split(',').map((name) => {
    const kind = SEARCH_KINDS.find((each) => each === name.trim());
    if (!kind) throw new InvalidArgumentError(`The kinds are ${SEARCH_KINDS.join(', ')}.`);
    return kind;
  });
  return [...(earlier ?? []), ...named];
}

function parseEnd(text: string): Date {
  const moment = parseMoment(text);
  if (/^\d{4}-\d\d-\d\d$/.test(text)) moment.setDate(moment.getDate() + 1);
  return moment;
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
