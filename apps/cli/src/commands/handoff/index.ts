import type { Notes } from '@carryon/core';
import { Command } from '@commander-js/extra-typings';
import { collect } from '../../arguments.ts';
import { carryon } from '../../carryon.ts';
import { refuseUnknownCommand } from '../../guesses.ts';
import { report } from '../../output.ts';
import { binaryConsent, remarkOnOmissions } from '../../patches.ts';
import { typedId } from '../../session-ids.ts';
import { exportCommand, list, show } from './views.ts';

export const handoff = new Command('handoff')
  .description('Save where the work stands as a handoff, with your notes. The next session gets all of it.')
  .enablePositionalOptions()
  .option('--session <id>', 'the session (default: the one that this is run from, or the latest in this folder)')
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
  .option('--no-share', 'do not save it in the repository, whatever the settings say')
  .option('--binary', 'agree to share binary files')
  .option('--overwrite', 'replace a shared handoff that was edited by hand')
  .option('--json', 'print JSON')
  .addCommand(list)
  .addCommand(show)
  .addCommand(exportCommand)
  .action(async (flags) => {
    const { session, file: files, share, binary, overwrite, json, decision, question, ...others } = flags;
    const given: Notes = {
      ...others,
      ...(decision && { decisions: decision }),
      ...(question && { questions: question }),
    };
    const notes = Object.keys(given).length > 0 ? given : undefined;
    const request = { session, notes, files, share, overwrite, binaries: binaryConsent(binary) };
    const { handoff: written, shared, worktree, isOnOffer } = await carryon.handoffs.write(request);
    const delivery = isOnOffer
      ? 'The next session here gets all of it, after /clear or a new start.'
      : `No new session gets it by itself. To go on with it, type /carryon:replay ${typedId(written.sessionId)} in one.`;
    report(json, { handoff: written, shared }, () =>
      [
        `Wrote the handoff of session ${written.sessionId}. ${delivery}`,
        ...(shared ? [`To share it, read and commit these files in ${worktree}:`, ...shared.paths] : []),
      ].join('\n'),
    );
    remarkOnOmissions(shared?.omitted ?? written.snapshot?.patch?.omitted);
  });

refuseUnknownCommand(handoff, handoff, ', or give a note with --next');
