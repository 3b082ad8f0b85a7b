import type { Notes } from '@carryon/core';
import { Command } from '@commander-js/extra-typings';
import { collect, usageError } from '../../arguments.ts';
import { carryon } from '../../carryon.ts';
import { report } from '../../output.ts';
import { binaryConsent, remarkOnOmissions } from '../../patches.ts';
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
  .action(async (flags) => {
    const { session, file: files, share, binary, overwrite, json, decision, question, ...others } = flags;
    const given: Notes = {
      ...others,
      ...(decision && { decisions: decision }),
      ...(question && { questions: question }),
    };
    const notes = Object.keys(given).length > 0 ? given : undefined;
    const request = { session, notes, files, share, overwrite, binaries: binaryConsent(binary) };
    const { handoff: written, shared, worktree } = await carryon.handoffs.write(request);
    report(json, { handoff: written, shared }, () =>
      [
        `Wrote the handoff of session ${written.sessionId}. After /clear, or at the next start, it is delivered whole.`,
        ...(shared ? [`To share it, read and commit these files in ${worktree}:`, ...shared.paths] : []),
      ].join('\n'),
    );
    remarkOnOmissions(shared?.omitted ?? written.snapshot?.patch?.omitted);
  });
