/** Carries a session on in a terminal: in its own harness as it was, or in any harness from its baton. */
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { CarryonError, type Harness, type Launch, type Place, type Run, type Session } from '@carryon/core';
import { hasWork } from '@carryon/core/internal';
import { ownId, workedSessions } from '@carryon/memory/internal';
import { findTranscripts } from '../archive/ingest.ts';
import { findSession } from '../archive/sessions.ts';
import { catchUpUnended } from '../archive/unended.ts';
import { ProxyMarks } from '../secrets/proxy-marks.ts';
import { isInstalled } from '../services/harnesses.ts';
import type { Services } from '../services/services.ts';
import { Marks } from '../system/marks.ts';
import { isSameProcess } from '../system/processes.ts';
import { writeHandoff } from './handoffs.ts';

const SESSIONS_CONSIDERED = 50;

/** What to start, and where, for a session's work to go on. */
export interface Resumption {
  sessionId: string;
  harness: Harness;
  /** `reopened`: the harness loads its own transcript. `baton`: a new session is given the whole baton. */
  how: 'reopened' | 'baton';
  cwd: string;
  launch: Launch;
  /** Its history holds secrets that were left to the masking proxy. Give `launch.args` to `proxy.start`. */
  needsProxy?: boolean;
}

/** The session that is named, or else the latest here, even if it is still open: its user may just have hit a limit. */
export async function sessionToResume(services: Services, { worktree }: Place, id?: string): Promise<Session> {
  const { store } = services.archive;
  await catchUpUnended(services, worktree);
  if (id !== undefined) return findSession(services, id);
  const recent = await workedSessions(store, { worktree, limit: SESSIONS_CONSIDERED });
  const latest = recent.find(({ headless }) => !headless) ?? recent[0];
  if (latest) return latest;
  const remedy = 'Run `carryon ingest` to read past sessions, or name one from `carryon sessions --all`.';
  throw new CarryonError('nothing-to-resume', 'No session has done any work in this folder.', remedy);
}

/** Undefined unless its harness can reopen sessions, and this one's folder and transcript are still there. */
export async function reopening(
  services: Services,
  session: Session,
  harness: Harness,
): Promise<Resumption | undefined> {
  const { id: sessionId, cwd } = session;
  if (!harness.reopen || !cwd || !existsSync(cwd)) return undefined;
  const transcript = await transcriptOf(services, session, harness);
  if (!transcript) return undefined;
  const launch = harness.reopen({ id: ownId(session), transcript }, services.env);
  const needsProxy =
    services.config.shield.enabled && new ProxyMarks(new Marks(services.shields.home)).hasRaw(ownId(session));
  return launch && { sessionId, harness, how: 'reopened', cwd, launch, needsProxy };
}

/** One that was only ingested has no run, and a harness may have moved or compressed the file since. */
async function transcriptOf({ archive, env }: Services, session: Session, harness: Harness) {
  const run = await archive.store.run(session.id);
  if (run && existsSync(run.transcript)) return run.transcript;
  const reader = await harness.reader(env);
  const files = await findTranscripts([reader], []);
  if (!reader.holdsManySessions) return files.find(({ path }) => basename(path).includes(ownId(session)))?.path;
  for (const { path } of files)
    if (await reader.recognises(path))
      for await (const chunk of reader.read(path, undefined)) if (chunk.session.id === ownId(session)) return path;
  return undefined;
}

/** Starts a new session with `/carryon:replay`, whose receipt links it to this one. */
export async function handingOver(
  services: Services,
  session: Session,
  harness: Harness,
  here: Place,
): Promise<Resumption> {
  const { id: sessionId } = session;
  const { name, title, launch } = harness;
  const cwd = folderFor(session, here);
  if (!launch) throw new CarryonError('no-harness', `carryon cannot start ${title}.`, 'Name another agent with --in.');
  if (!(await isInstalled(harness, services.env, (await services.places.of(cwd)).worktree))) {
    const message = `${title} does not have carryon's plugin, so it would get no baton.`;
    throw new CarryonError('no-harness', message, `Run \`carryon install ${name}\`.`);
  }
  const handoff = await writeHandoff(services, sessionId);
  if (!handoff || !hasWork(handoff)) {
    const message = 'Nothing was asked or edited in that session, so it has no baton.';
    throw new CarryonError('nothing-to-resume', message, 'Name another from `carryon sessions`.');
  }
  const env = { ...services.env, CARRYON_RESUMING: sessionId };
  return { sessionId, harness, how: 'baton', cwd, launch: launch(`/carryon:replay ${sessionId}`, env) };
}

/** Placeholders resolve only in their own project, so another folder will do only if it is a checkout of that. */
function folderFor({ cwd, worktree, project }: Session, here: Place): string {
  const folders = [cwd, worktree, here.project === project ? here.worktree : undefined];
  const folder = folders.find((each) => each && existsSync(each));
  if (folder) return folder;
  const remedy = 'Run this in another checkout of that project.';
  throw new CarryonError('path-missing', `That session's folder, ${cwd ?? worktree}, is gone.`, remedy);
}

/** Whether this is the first session of a process that `handingOver` started, whose first prompt will bring its baton. */
export async function awaitsReplay(
  { archive, env }: Services,
  { sessionId, worktree, process }: Run,
): Promise<boolean> {
  if (!env.CARRYON_RESUMING) return false;
  const runs = await archive.store.runs({ worktree, limit: SESSIONS_CONSIDERED });
  return !runs.some((other) => other.sessionId !== sessionId && isSameProcess(other.process, process));
}
