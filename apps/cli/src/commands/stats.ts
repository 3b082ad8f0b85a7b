import { carryon } from '../carryon.ts';
import { lookingBack } from '../look-back.ts';
import { count, localTime, report, table } from '../output.ts';

export const stats = lookingBack('stats')
  .description('Show what the archive holds, by project, and what it has lately given to agents')
  .option('--json', 'print JSON')
  .action(async ({ json, ...filters }) => {
    const facts = await carryon.history.stats(filters);
    const { sessions, events, handoffs, bytes, projects, vectors, recalls } = facts;
    report(json, facts, () => {
      const totals = `${count(sessions, 'session')}, ${count(events, 'event')} and ${count(handoffs, 'handoff')} in ${(bytes / 1e6).toFixed(1)} MB.`;
      const projectRows = projects.map((each) => [
        ...[each.sessions, each.prompts, each.events].map(String),
        ...[each.startedAt, each.updatedAt].map((at) => localTime(at).slice(0, 'yyyy-mm-dd'.length)),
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
        projects.length > 0 &&
          table(projectRows, { head: ['SESSIONS', 'PROMPTS', 'EVENTS', 'FIRST', 'LAST', 'FOLDER'] }),
        vectors && `Embedded with ${vectors.model}; ${count(vectors.waiting, 'event')} to go.`,
        recalls.length > 0 && table(recallRows, { head: ['RECALLED', 'FOR', 'BYTES', 'TO', 'QUOTING'] }),
      ]
        .filter(Boolean)
        .join('\n\n');
    });
  });
