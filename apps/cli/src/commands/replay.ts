import { byteLength, CarryonError } from '@carryon/core';
import type { Applied } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';
import { agreed } from '../ask.ts';
import { carryon } from '../carryon.ts';
import { count, remark, report } from '../output.ts';
import { pathList, remarkOnOmissions } from '../patches.ts';

export const replay = new Command('replay')
  .description(
    "Print a session's whole baton, with what has changed in its files since. An agent that runs this takes over that work.",
  )
  .argument('[id]', 'the session (default: your latest that has ended in this folder, or else the latest shared one)')
  .option('--session <id>', 'another way to name the session')
  .addOption(
    new Option('--print', 'only print the baton, and do not record that it was handed over').conflicts('apply'),
  )
  .option('--apply', "instead, put the session's patch into your files, after asking")
  .option('-y, --yes', 'with --apply: do not ask')
  .option('--json', 'print JSON')
  .action(async (id, { session: named = id, print, apply, yes, json }) => {
    const found = await (print && named ? carryon.handoffs.peek(named) : carryon.handoffs.find(named));
    if (!found) {
      const remedy = 'Run `carryon ingest` to read past sessions, or name one from `carryon sessions --all`.';
      throw new CarryonError('nothing-to-replay', 'No session has ended in this folder.', remedy);
    }
    const { sessionId, isShared: shared } = found;
    const consent = (given?: boolean) => (paths: string[]) => {
      if (!given) remark(pathList(paths));
      return agreed(
        `Change ${count(paths.length, 'file')} as ${shared ? "someone else's" : 'the'} patch has them?`,
        given,
      );
    };

    if (apply) {
      const patch = await found.apply(consent(yes));
      report(json, { sessionId, shared, patch }, () => describe(patch));
      remarkOnOmissions(patch.omitted);
      if (patch.state === 'conflicts' || patch.state === 'declined') process.exitCode = 1;
      return;
    }

    const text = await (print ? found.baton() : found.deliver());
    if (text || json) report(json, { sessionId, shared, bytes: byteLength(text), text }, () => text);
    else remark('Nothing was asked or edited in that session, so it has no baton.');

    const isAttended = !print && !json && process.stdin.isTTY && process.stdout.isTTY;
    if (isAttended && (await found.canApply())) remark(describe(await found.apply(consent())));
  });

function describe({ state, paths }: Applied): string {
  switch (state) {
    case 'applied':
      return `Applied the patch to ${count(paths.length, 'file')}:\n${pathList(paths)}`;
    case 'conflicts':
      return `Nothing was changed, because the patch conflicts with:\n${pathList(paths)}`;
    case 'declined':
      return 'Nothing was changed.';
    case 'present':
      return "The patch's changes are already in your files.";
    case 'none':
      return 'That handoff has no patch.';
  }
}
