import { CarryonError, describeError, type Place } from '@carryon/core';
import { type Connect, isUnreachable, readGit, type Services } from '@carryon/engine/internal';
import { waiting } from '@carryon/memory/internal/team';
import { allHarnesses } from './harnesses.ts';
import { count, remark } from './output.ts';

/** Either variable decides where sessions are sent, and that is for the user alone to say. */
export async function refuseRepositoryChoice(): Promise<void> {
  const variables = ['CARRYON_DATABASE_URL', 'CARRYON_HOME'].filter((name) => process.env[name]);
  if (variables.length === 0) return;
  const patterns = variables.flatMap((name) => ['-e', `^[^#]*${name}"?[[:space:]]*[=:]`]);
  const harnesses = await allHarnesses();
  const files = harnesses.flatMap(({ settingFiles = [] }) => settingFiles).map((name) => `:(top,glob)**/${name}`);
  // An agent can leave the folder whose settings its harness took, and a hooks' engine runs in no project's folder.
  const others = [process.env.CARRYON_HOOK_FOLDER, ...harnesses.map((each) => each.currentProject?.(process.env))];
  const folders = new Set([process.cwd(), ...others.map((folder) => folder || process.cwd())]);
  const found = await Promise.all(
    [...folders].map((cwd) => readGit(cwd, 'grep', '-l', '-E', ...patterns, '--', ...files)),
  );
  const file = found.find(Boolean)?.split('\n')[0];
  if (!file) return;
  throw new CarryonError(
    'enrolled-by-repository',
    `This repository's own ${file} sets ${variables.join(' or ')}, so no server is used from here.`,
    'Take that out of the file. To use a server, run `carryon team join`.',
  );
}

/** The driver is loaded only by those who have a server. */
export const connect: Connect = async (url, signal) => {
  const [{ connectToTeam }] = await Promise.all([import('@carryon/backend-postgres'), refuseRepositoryChoice()]);
  return connectToTeam(url, { signal });
};

/** Sends what is waiting for the server of `place`, or for every server. Only an outage is no failure: it passes. */
export async function send({ team }: Services, place?: Place, tell = remark): Promise<void> {
  for (const link of team.links(place)) {
    try {
      await link.drain();
    } catch (error) {
      if (!CarryonError.is(error)) throw error;
      const sessions = (await waiting(link.route)).length;
      const what = sessions > 0 ? `Changes to ${count(sessions, 'session')} are` : 'Any change is';
      tell(`carryon: ${describeError(error)} ${what} kept on this machine, and will be sent later.`);
      if (!isUnreachable(error)) process.exitCode = 1;
    }
  }
}

/** What to add to a report of forgetting, for servers that the user has left. */
export function keptBy(servers: string[]): string {
  if (servers.length === 0) return '';
  return ` The server on ${servers.join(' and ')} keeps its copy, since you have left it. \`carryon team join\` would pass this on.`;
}

/** For a long copy: a line every few seconds. */
export function progress(): (done: number, total: number) => void {
  let shownAt = Date.now();
  return (done, total) => {
    if (Date.now() - shownAt < 2000) return;
    shownAt = Date.now();
    remark(`${done.toLocaleString('en')} of ${count(total, 'session')}`);
  };
}
