import { resolve } from 'node:path';
import { CarryonError, type Session } from '@carryon/core';
import {
  AutopilotRuns,
  countHolders,
  findSession,
  forgetBaton,
  type Services,
  withServers,
} from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { usageError } from '../arguments.ts';
import { agreed } from '../ask.ts';
import { count, remark, report } from '../output.ts';
import { keptBy } from '../servers.ts';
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
  .option('--text <text>', 'this text in any letter case or escaping, wherever it is or will be, in every project')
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

interface Removal {
  what: string;
  data: object;
  /** The sessions that it may touch. */
  among: Pick<Session, 'id' | 'project'>[];
  act(): Promise<unknown>;
}

/** Acts unless it is a dry run or the user says no. */
async function remove(
  { team }: Services,
  { dryRun = false, yes }: Flags,
  { what, among, act, ...rest }: Removal,
): Promise<Outcome> {
  const keptOn = await team.leftWith(among);
  const data = { ...rest.data, dryRun, ...(keptOn.length > 0 && { keptOn }) };
  if (dryRun) return { data, text: `Would forget ${what}.${keptBy(keptOn)}` };
  if (!(await agreed(`Forget ${what}? This cannot be undone.`, yes))) return UNCHANGED;
  await act();
  return { data, text: `Forgot ${what}.${keptBy(keptOn)} ${TRANSCRIPTS}` };
}

async function forgetSession(services: Services, idPrefix: string, flags: Flags): Promise<Outcome> {
  const session = await findSession(services, idPrefix).catch(() => findSession(withServers(services), idPrefix));
  const { id, events, author } = session;
  if (author) throw new CarryonError('not-owner', `That session is ${author}'s.`, 'Only its owner can forget it.');
  return remove(services, flags, {
    what: `session ${id} with ${count(events, 'event')}`,
    data: { sessions: [id] },
    among: [session],
    act: () => services.archive.forgetSessions([id]),
  });
}

async function forgetProject(services: Services, folder: string, flags: Flags): Promise<Outcome> {
  const { archive, places, shields } = services;
  const { project, worktree } = await places.of(folder);
  const everywhere = withServers(services, { project, worktree }).archive;
  const sessions = (await everywhere.store.sessions({ project })).filter(({ author }) => !author);
  for (const gap of everywhere.gaps()) remark(`carryon: ${gap}`);
  return remove(services, flags, {
    what: `${count(sessions.length, 'session')} of the project in ${worktree}`,
    data: { sessions: sessions.map(({ id }) => id) },
    among: sessions,
    async act() {
      await archive.forgetProject(project);
      new AutopilotRuns(shields.home).forget(project);
    },
  });
}

async function forgetText(services: Services, text: string, flags: Flags): Promise<Outcome> {
  const { archive, places, shields } = services;
  const { forgetInKnowledge } = await import('@carryon/engine/internal/knowledge');
  const here = await places.of(process.cwd());
  const holders = await countHolders(services, text);
  for (const gap of holders.gaps) remark(`carryon: ${gap}`);
  const { changed, left } = await forgetInKnowledge(services, here, text, true);
  for (const path of left) remark(`It stays in the text or the name of ${path}, which is yours to change.`);
  const items = holders.count + changed.length;
  const partial = holders.gaps.length > 0;
  return remove(services, flags, {
    what: `that text in ${partial ? 'at least ' : ''}${count(items, 'item')}`,
    data: { items, left, ...(partial && { partial }) },
    among: await archive.store.sessions(),
    async act() {
      await archive.forgetText(text);
      await forgetInKnowledge(services, here, text, false);
      await new AutopilotRuns(shields.home).remask((place) => archive.maskOf(place));
    },
  });
}

async function startFresh(services: Services): Promise<Outcome> {
  const { worktree, freshAt } = await forgetBaton(services, process.cwd());
  const text = `The next session in ${worktree} starts fresh. \`carryon replay\` still brings earlier work back.`;
  return { data: { worktree, freshAt }, text };
}
