import type { TeamStatus } from '@carryon/engine/internal';
import { count } from '../../output.ts';

export function teamRows({ server, waiting, problem }: TeamStatus): string[][] {
  const unsent = [
    'Waiting',
    waiting > 0 ? `changes to ${count(waiting, 'session')}; \`carryon team sync\` sends them now` : 'nothing',
  ];
  if (!server) return [['Team', problem?.text ?? ''], unsent];
  return [
    ['Team', `${server.tenant}, as ${server.name}`],
    ['On the server', `${count(server.sessions, 'session')} and ${count(server.events, 'event')} of yours`],
    ['Visibility', `your sessions of this project are ${server.sharesSessions ? 'shared with the team' : 'private'}`],
    [
      'Search',
      server.searchesByMeaning ? 'by keywords and by meaning' : 'by keywords only: the server has no pgvector',
    ],
    unsent,
  ];
}
