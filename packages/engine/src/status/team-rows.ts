import type { TeamStatus } from '../features/team/status.ts';
import { count } from '../system/format.ts';

export function serverRows({ server, problem }: TeamStatus): string[][] {
  if (!server) return [['Team', problem?.text ?? '']];
  return [
    ['Team', `${server.tenant}, as ${server.name}`],
    ['On the server', `${count(server.sessions, 'session')} and ${count(server.events, 'event')} of yours`],
    ['Visibility', `your sessions of this project are ${server.sharesSessions ? 'shared with the team' : 'private'}`],
    [
      'Search',
      server.searchesByMeaning ? 'by keywords and by meaning' : 'by keywords only: the server has no pgvector',
    ],
  ];
}

/** Rows for a table, of a project's server and what is waiting for it. */
export function teamRows(status: TeamStatus): string[][] {
  const unsent = `changes to ${count(status.waiting, 'session')}; \`carryon team sync\` sends them now`;
  return [...serverRows(status), ['Waiting', status.waiting > 0 ? unsent : 'nothing']];
}
