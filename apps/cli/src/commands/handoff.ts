import { CarryonError, type Notes } from '@carryon/core';
import { findSession, type Services, writeHandoff } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { collect } from '../arguments.ts';
import { currentSession } from '../harnesses.ts';
import { report } from '../output.ts';
import { withServices } from '../services.ts';

export const handoff = new Command('handoff')
  .description('Write a handoff that the next session gets whole, with notes that only the agent can add')
  .option('--session <id>', 'the session (default: the one that this is run from, or the latest in this worktree)')
  .option('--next <text>', 'the very next step')
  .option('--decision <text>', 'what was decided, and why (repeatable)', collect)
  .option('--failed <text>', 'an approach that did not work (repeatable)', collect)
  .option('--avoid <text>', 'what not to do (repeatable)', collect)
  .option('--question <text>', 'a question that is still open (repeatable)', collect)
  .option('--resume-with <text>', 'the skill, method, iteration, agents and servers to continue with')
  .option('--json', 'print JSON')
  .action(({ session, json, decision: decisions, question: questions, ...others }) =>
    withServices(async (services) => {
      const notes: Notes = { ...others, ...(decisions && { decisions }), ...(questions && { questions }) };
      const id =
        session === undefined
          ? (currentSession() ?? (await latestHere(services)))
          : (await findSession(services, session)).id;
      const written =
        id && (await writeHandoff(services, id, 'request', Object.keys(notes).length > 0 ? notes : undefined));
      if (!written)
        throw new CarryonError('nothing-to-hand-off', 'No session has done any work here.', 'Name one with --session.');
      report(
        json,
        { handoff: written },
        () => `Wrote the handoff of session ${id}. After /clear, or at the next start, it is delivered whole.`,
      );
    }),
  );

async function latestHere({ archive, places }: Services): Promise<string | undefined> {
  const { worktree } = await places.of(process.cwd());
  return (await archive.store.sessions({ worktree, prompted: true, limit: 50 })).find(({ headless }) => !headless)?.id;
}
