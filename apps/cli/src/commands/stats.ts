import { statSync } from 'node:fs';
import type { Session } from '@carryon/core';
import { select } from '@carryon/engine/internal';
import type { GuardedStore } from '@carryon/memory';
import { projectTotals, selectedSessions } from '@carryon/memory/internal';
import { lookingBack } from '../look-back.ts';
import { count, localTime, report, table } from '../output.ts';
import { withServices } from '../services.ts';

const RECALLS_LISTED = 10;

async function totalsOf(store: GuardedStore, sessions: Session[]) {
  let handoffs = 0;
  for (const { id } of sessions) if (await store.handoff(id)) handoffs++;
  return { sessions: sessions.length, events: sessions.reduce((sum, { events }) => sum + events, 0), handoffs };
}

export const stats = lookingBack('stats')
  .description('Show what the archive holds, by project, and what it has lately given to agents')
  .option('--json', 'print JSON')
  .action(({ json, ...filters }) =>
    withServices(async (services) => {
      const { archive, shields } = services;
      const { store } = archive;
      const { selection } = await select(services, process.cwd(), { ...filters, all: true });
      const selected = await selectedSessions(archive, selection);
      const isFiltered = Object.values(selection).some((value) => value !== undefined);
      const { sessions, events, handoffs } = isFiltered ? await totalsOf(store, selected) : await store.totals();
      const bytes = statSync(shields.home.storeFile).size;
      const projects = projectTotals(selected);
      const model = await store.vectorModel();
      const waiting = (await store.backlog()).reduce((sum, session) => sum + session.events, 0);
      const vectors = model ? { model, waiting } : null;
      const recalls = await store.recalls({ limit: RECALLS_LISTED });

      report(json, { sessions, events, handoffs, bytes, projects, vectors, recalls }, () => {
        const totals = `${count(sessions, 'session')}, ${count(events, 'event')} and ${count(handoffs, 'handoff')} in ${(bytes / 1e6).toFixed(1)} MB.`;
        const projectRows = projects.map((each) => [
          ...[each.sessions, each.prompts, each.events].map(String),
          localTime(each.startedAt),
          localTime(each.updatedAt),
          each.worktree,
        ]);
        const recallRows = recalls.map(({ deliveredAt, occasion, bytes, to = 'an MCP client', ids }) => [
          localTime(deliveredAt),
          occasion,
          String(bytes),
          to,
          ids.join(' '),
        ]);
        return [
          totals,
          projects.length > 0 && table([['SESSIONS', 'PROMPTS', 'EVENTS', 'FIRST', 'LAST', 'FOLDER'], ...projectRows]),
          model && `Embedded with ${model}; ${count(waiting, 'event')} to go.`,
          recalls.length > 0 && table([['RECALLED', 'ON', 'BYTES', 'TO', 'QUOTING'], ...recallRows]),
        ]
          .filter(Boolean)
          .join('\n\n');
      });
    }),
  );
