import { resolve } from 'node:path';
import { CarryonError, type Notes } from '@carryon/core';
import { findSession, shareHandoff, withoutCiphertext, writeHandoff } from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { collect, usageError } from '../../arguments.ts';
import { remark, report } from '../../output.ts';
import { binaryConsent, remarkOnOmissions } from '../../patches.ts';
import { send } from '../../servers.ts';
import { withServices } from '../../services.ts';
import { sessionAtHand } from '../../session-at-hand.ts';
import { exportCommand, list, show } from './views.ts';

export const handoff = new Command('handoff')
  .description('Write a handoff that the next session gets whole, with notes that only the agent can add')
  .enablePositionalOptions()
  .option('--session <id>', 'the session (default: the one that this is run from, or the latest in this worktree)')
  .option('--next <text>', 'the very next step')
  .option('--decision <text>', 'what was decided, and why (repeatable)', collect)
  .option('--failed <text>', 'an approach that did not work (repeatable)', collect)
  .option('--avoid <text>', 'what not to do (repeatable)', collect)
  .option('--question <text>', 'a question that is still open (repeatable)', collect)
  .option('--resume-with <text>', 'the skill, method, iteration, agents and servers to continue with')
  .option(
    '--file <path>',
    'a changed file that belongs in the patch, though the session did not touch it (repeatable)',
    collect,
  )
  .option('--share', 'also save it, and its patch, in the repository for others')
  .option('--no-share', 'do not, whatever the config says')
  .option('--binary', 'agree to share binary files')
  .option('--overwrite', 'replace a shared handoff that was edited by hand')
  .option('--json', 'print JSON')
  .addCommand(list)
  .addCommand(show)
  .addCommand(exportCommand)
  // The parser would only count the words, as this command has both an action and commands of its own.
  .allowExcessArguments()
  .hook('preAction', ({ args: [word], commands }, acting) => {
    if (word === undefined || commands.includes(acting)) return;
    const names = commands.map((command) => command.name()).join(', ');
    throw usageError(`handoff has no command "${word}".`, `Choose from ${names}, or give a note with --next.`);
  })
  .action(({ session, file, share, binary, overwrite, json, decision: decisions, question: questions, ...others }) =>
    withServices(async (services) => {
      const given: Notes = { ...others, ...(decisions && { decisions }), ...(questions && { questions }) };
      const notes = Object.keys(given).length > 0 ? given : undefined;
      const include = file?.map((path) => resolve(path));
      const id = session === undefined ? await sessionAtHand(services) : (await findSession(services, session)).id;
      const written = id && (await writeHandoff(services, id, 'request', notes, include));
      if (!written)
        throw new CarryonError('nothing-to-hand-off', 'No session has done any work here.', 'Name one with --session.');
      if (written.snapshot?.problem) remark(written.snapshot.problem);

      const place = await findSession(services, id);
      const shared =
        (share ?? services.config.handoff.share)
          ? await shareHandoff(services, written, place, { binaries: binaryConsent(binary), overwrite })
          : undefined;
      report(json, { handoff: withoutCiphertext(written), shared }, () =>
        [
          `Wrote the handoff of session ${id}. After /clear, or at the next start, it is delivered whole.`,
          ...(shared ? [`To share it, read and commit these files in ${place.worktree}:`, ...shared.paths] : []),
        ].join('\n'),
      );
      remarkOnOmissions(shared?.omitted ?? written.snapshot?.patch?.omitted);
      await send(services, place);
    }),
  );
