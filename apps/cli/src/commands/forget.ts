import { resolve } from 'node:path';
import { CarryonError } from '@carryon/core';
import { AutopilotRuns, findSession, forgetBaton, type Services, withServers } from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { usageError } from '../arguments.ts';
import { agreed } from '../ask.ts';
import { count, remark, report } from '../output.ts';
import { withSending } from '../services.ts';

interface Flags {
  dryRun?: boolean;
  yes?: boolean;
}

type Outcome = { data: object; text: string };

const UNCHANGED: Outcome = { data: {}, text: 'Nothing was changed.' };
const TRANSCRIPTS = "The harness's own transcripts are not changed.";

export const forget = new Command('forget')
  .description('Remove a session, a project or a text from the archive for good, or make the next start fresh')
  .option('--session <id>', 'this session')
  .option('--project [folder]', "every session so far of this folder's project (default: the present folder)")
  .option('--text <text>', 'this text in any letter case, wherever it is or will be, in every project')
  .option('--baton', 'deliver none of the work done in this worktree so far; nothing is deleted')
  .option('--dry-run', 'say how much would go, and remove nothing')
  .option('-y, --yes', 'do not ask')
  .option('--json', 'print JSON')
  .action(({ session, project, text, baton, json, ...flags }) => {
    if ([session, project, text, baton].filter((target) => target !== undefined).length !== 1)
      throw usageError('Say what to forget.', 'Give one of --session, --project, --text and --baton.');
    return withSending(async (services) => {
      let outcome: Outcome;
      if (session !== undefined) outcome = await forgetSession(services, session, flags);
      else if (project !== undefined)
        outcome = await forgetProject(services, resolve(project === true ? '.' : project), flags);
      else if (text !== undefined) outcome = await forgetText(services, text, flags);
      else outcome = flags.dryRun ? UNCHANGED : await startFresh(services);
      report(json, outcome.data, () => outcome.text);
    });
  });

/** Does `act` unless it is a dry run or the user says no. */
async function remove(
  what: string,
  data: object,
  { dryRun = false, yes }: Flags,
  act: () => Promise<unknown>,
): Promise<Outcome> {
  if (dryRun) return { data: { ...data, dryRun }, text: `Would forget ${what}.` };
  if (!(await agreed(`Forget ${what}? This cannot be undone.`, yes))) return UNCHANGED;
  await act();
  return { data: { ...data, dryRun }, text: `Forgot ${what}. ${TRANSCRIPTS}` };
}

async function forgetSession(services: Services, idPrefix: string, flags: Flags): Promise<Outcome> {
  const { id, events, author } = await findSession(services, idPrefix).catch(() =>
    findSession(withServers(services), idPrefix),
  );
  if (author) throw new CarryonError('not-owner', `That session is ${author}'s.`, 'Only its owner can forget it.');
  const what = `session ${id} with ${count(events, 'event')}`;
  return remove(what, { sessions: [id] }, flags, () => services.archive.forgetSessions([id]));
}

async function forgetProject(services: Services, folder: string, flags: Flags): Promise<Outcome> {
  const { archive, places, shields } = services;
  const { project, worktree } = await places.of(folder);
  const everywhere = await withServers(services, { project, worktree }).archive.store.sessions({ project });
  const sessions = everywhere.filter(({ author }) => !author).map(({ id }) => id);
  const what = `${count(sessions.length, 'session')} of the project in ${worktree}`;
  return remove(what, { sessions }, flags, async () => {
    await archive.forgetProject(project);
    new AutopilotRuns(shields.home).forget(project);
  });
}

async function forgetText(services: Services, text: string, flags: Flags): Promise<Outcome> {
  const { archive, places } = services;
  const { forgetInKnowledge } = await import('@carryon/engine/internal/knowledge');
  const here = await places.of(process.cwd());
  const events = await archive.forgetText(text, { dryRun: true });
  const { changed, left } = await forgetInKnowledge(services, here, text, true);
  for (const path of left) remark(`It stays in the text or the name of ${path}, which is yours to change.`);
  const items = events + changed.length;
  return remove(`that text in ${count(items, 'item')}`, { items, left }, flags, async () => {
    await archive.forgetText(text);
    await forgetInKnowledge(services, here, text, false);
  });
}

async function startFresh(services: Services): Promise<Outcome> {
  const { worktree, freshAt } = await forgetBaton(services, process.cwd());
  const text = `The next session in ${worktree} starts fresh. \`carryon replay\` still brings earlier work back.`;
  return { data: { worktree, freshAt }, text };
}
