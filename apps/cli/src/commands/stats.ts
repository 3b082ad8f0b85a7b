import { statSync } from 'node:fs';
import { projectTotals } from '@carryon/memory/internal';
import { Command } from '@commander-js/extra-typings';
import { count, localTime, report, table } from '../output.ts';
import { withServices } from '../services.ts';

const RECALLS_LISTED = 10;

export const stats = new Command('stats')
  .description('Show what the archive holds, by project, and what it has lately given to agents')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    withServices(async ({ archive: { store }, shields }) => {
      const { sessions, events, handoffs } = await store.totals();
      const bytes = statSync(shields.home.storeFile).size;
      const projects = projectTotals(await store.sessions());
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
