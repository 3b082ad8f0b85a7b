import type { ForgetOptions, Forgotten, SomeSessions, SomeText } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { usageError } from '../arguments.ts';
import { agreed } from '../ask.ts';
import { carryon } from '../carryon.ts';
import { count, report } from '../output.ts';

interface Flags {
  dryRun?: boolean;
  yes?: boolean;
}

interface Outcome {
  data: object;
  text: string;
}

const UNCHANGED: Outcome = { data: {}, text: 'Nothing was changed.' };

export const forget = new Command('forget')
  .description('Remove a session, a project or a text from the archive for good, or make the next start fresh')
  .option('--session <id>', 'forget this session')
  .option('--project [folder]', "forget every session so far of this folder's project (default: the present folder)")
  .option('--text <text>', 'forget this text in every project and in later sessions, in any letter case or escaping')
  .option('--baton', 'start the next session in this folder with no baton; nothing is deleted')
  .option('--dry-run', 'say how much would go, and remove nothing')
  .option('-y, --yes', 'do not ask')
  .option('--json', 'print JSON')
  .action(async ({ session, project, text, baton, json, ...flags }) => {
    if ([session, project, text, baton].filter((target) => target !== undefined).length !== 1)
      throw usageError('Say what to forget.', 'Give one of --session, --project, --text and --baton.');
    let outcome: Outcome;
    if (session !== undefined) outcome = await remove(flags, SESSION, (how) => carryon.forget.session(session, how));
    else if (project !== undefined)
      outcome = await remove(flags, PROJECT, (how) => carryon.forget.project(project === true ? '.' : project, how));
    else if (text !== undefined) outcome = await remove(flags, TEXT, (how) => carryon.forget.text(text, how));
    else outcome = flags.dryRun ? UNCHANGED : await startFresh();
    report(json, outcome.data, () => outcome.text);
  });

/** What goes, for programs and in words. */
type Describe<What> = (what: What) => Outcome;

const idsOf = ({ sessions }: SomeSessions) => ({ sessions: sessions.map(({ id }) => id) });

const SESSION: Describe<SomeSessions> = (what) => ({
  data: idsOf(what),
  text: what.sessions.map(({ id, events }) => `session ${id} with ${count(events, 'event')}`).join(),
});

const PROJECT: Describe<SomeSessions & { worktree: string }> = (what) => ({
  data: idsOf(what),
  text: `${count(what.sessions.length, 'session')} of the project in ${what.worktree}`,
});

const TEXT: Describe<SomeText> = ({ items, left, partial }) => ({
  data: { items, left, ...(partial && { partial }) },
  text: `that text in ${partial ? 'at least ' : ''}${count(items, 'item')}`,
});

async function remove<What>(
  { dryRun = false, yes }: Flags,
  describe: Describe<What>,
  act: (options: ForgetOptions<What>) => Promise<Forgotten<What>>,
): Promise<Outcome> {
  const confirm = (what: What) => agreed(`Forget ${describe(what).text}? This cannot be undone.`, yes);
  const forgotten = await act({ dryRun, confirm });
  const { isDone, keptOn } = forgotten;
  if (!isDone && !dryRun) return UNCHANGED;
  const { data, text } = describe(forgotten);
  const told = `${text}.${keptBy(keptOn)}`;
  return {
    data: { ...data, dryRun, ...(keptOn.length > 0 && { keptOn }) },
    text: dryRun ? `Would forget ${told}` : `Forgot ${told} The agent's own transcripts are not changed.`,
  };
}

/** What to add to a report of forgetting, for servers that the user has left. */
export function keptBy(servers: string[]): string {
  if (servers.length === 0) return '';
  return ` The server on ${servers.join(' and ')} keeps its copy, since you have left it. \`carryon team join\` would pass this on.`;
}

async function startFresh(): Promise<Outcome> {
  const data = await carryon.forget.baton();
  return {
    data,
    text: `The next session in ${data.worktree} starts fresh. \`carryon replay\` still brings earlier work back.`,
  };
}
