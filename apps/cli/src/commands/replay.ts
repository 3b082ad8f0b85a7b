import { byteLength, CarryonError } from '@carryon/core';
import { replay as deliverTo, findSession, previewBaton, sessionToReplay } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { currentSession } from '../harnesses.ts';
import { remark, report } from '../output.ts';
import { withServices } from '../services.ts';

export const replay = new Command('replay')
  .description("Print a session's whole baton. Run from inside a session, that counts as its delivery.")
  .argument('[id]', 'the session (default: the latest that has ended in this worktree)')
  .option('--session <id>', 'the same, as an option')
  .option('--print', 'only print it, and change nothing')
  .option('--json', 'print JSON')
  .action((id, { session: named = id, print, json }) =>
    withServices(async (services) => {
      const current = currentSession();
      const session =
        named === undefined
          ? await sessionToReplay(services, await services.places.of(process.cwd()), current)
          : await findSession(services, named);
      if (!session) {
        const remedy = 'Run `carryon ingest` to read past sessions, or name one from `carryon sessions --all`.';
        throw new CarryonError('nothing-to-replay', 'No session has ended in this worktree.', remedy);
      }
      const text =
        current && !print ? await deliverTo(services, session, current) : await previewBaton(services, session);
      if (text || json) report(json, { sessionId: session.id, bytes: byteLength(text), text }, () => text);
      else remark('Nothing was asked or edited in that session, so it has no baton.');
    }),
  );
