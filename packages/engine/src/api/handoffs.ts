import { resolve } from 'node:path';
import { CarryonError, type Handoff, type Notes, type Omission, type Place } from '@carryon/core';
import { workedSessions } from '@carryon/memory/internal';
import { findSession, sessionAtHand, storedCurrentSession } from '../archive/sessions.ts';
import { isOnOffer } from '../features/relay/offers.ts';
import { type Applied, applyPatch, canApply } from '../handoffs/apply.ts';
import { type ChainLink, listChains } from '../handoffs/chains.ts';
import { findReplayable } from '../handoffs/find.ts';
import { writeHandoff } from '../handoffs/handoffs.ts';
import { type Lineage, lineageOf } from '../handoffs/lineage.ts';
import { type HandoffSummary, listHandoffs } from '../handoffs/list.ts';
import { previewBaton } from '../handoffs/personal.ts';
import type { Replayable } from '../handoffs/replayable.ts';
import { handingOver, type Resumption, reopening, sessionToResume } from '../handoffs/resume.ts';
import type { Services } from '../services/services.ts';
import type { BinaryConsent } from '../sharing/public-patch.ts';
import { type Exported, shareHandoff } from '../sharing/share.ts';
import { withoutCiphertext } from '../snapshot/sealed.ts';
import { isRefusedWrite } from '../system/sandbox.ts';
import type { Context } from './context.ts';

export interface HandoffRequest {
  /** By default the one that this process was started from, or else the latest in this worktree. */
  session?: string;
  /** Each replaces the note of its kind. The others are kept. */
  notes?: Notes;
  /** Changed files that belong in the patch, though the session did not touch them. */
  files?: string[];
  /** Whether it is also saved in the repository, for others. By default the settings say. */
  share?: boolean;
  /** Asked before binary files are shared. Without it they are left out. */
  binaries?: BinaryConsent;
  /** Replaces a shared handoff that was edited by hand. */
  overwrite?: boolean;
}

export interface ResumeRequest {
  /** By default the latest in this worktree. */
  session?: string;
  /** The harness in which a new session is to carry on from the baton. By default the session is reopened in its own. */
  harness?: string;
}

export interface WrittenHandoff {
  handoff: Handoff;
  /** The files to commit, from the root of `worktree`. */
  shared?: { paths: string[]; omitted: Omission[] };
  worktree: string;
  /** False if no session gets it unasked: its own ran without carryon, headless or long ago, or has a successor. */
  isOnOffer: boolean;
}

/** The user's own handoff or one that someone shared, checked against this worktree. */
export interface FoundHandoff {
  sessionId: string;
  isShared: boolean;
  /** Its whole baton, or an empty string. It changes nothing. */
  baton(): Promise<string>;
  /** The same as a delivery to a session, which is by default the one that this process was started from. */
  deliver(to?: string): Promise<string>;
  /** All of it, as Markdown and as data. */
  show(): Promise<{ markdown: string; data: object }>;
  /** As it may leave this machine. */
  export(binaries?: BinaryConsent): Promise<Exported>;
  /** Whether it has a patch that fits this worktree, and is not in it yet. */
  canApply(): Promise<boolean>;
  /** Applies that patch, if `consent` agrees to the paths that would change. */
  apply(consent: (paths: string[]) => Promise<boolean>): Promise<Applied>;
}

export const noBinaries: BinaryConsent = async () => false;

export class HandoffsApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Writes a handoff that the next session gets whole. */
  async write(request: HandoffRequest = {}): Promise<WrittenHandoff> {
    const { notes, files, binaries = noBinaries, overwrite } = request;
    const { services, place: here } = await this.context.open();
    const id = await sessionAtHand(services, here, request.session);
    const include = files?.map((path) => resolve(this.context.cwd, path));
    const written = id && (await writeHandoff(services, id, 'request', notes, include));
    if (!written)
      throw new CarryonError('nothing-to-hand-off', 'No session has done any work here.', 'Name one with --session.');
    if (written.snapshot?.problem) this.context.warn(written.snapshot.problem);

    const place = await findSession(services, id);
    const isShared = request.share ?? services.config.handoff.share;
    const shared = isShared ? await shareHandoff(services, written, place, { binaries, overwrite }) : undefined;
    await this.context.send(services, place);
    return {
      handoff: withoutCiphertext(written),
      shared,
      worktree: place.worktree,
      isOnOffer: await isOnOffer(services, id),
    };
  }

  /** This project's, or with `all` the user's own of every project, and then the shared ones. The latest come first. */
  async list({ all = false, limit = 50 } = {}): Promise<{ handoffs: HandoffSummary[]; problems: string[] }> {
    const { services, place } = await this.context.open();
    return listHandoffs(services, place, { all, limit });
  }

  /** The same as trees, each in the order of a walk from its root, with the successors that have no handoff yet. */
  async chains({ all = false, limit = 50 } = {}): Promise<{ chains: ChainLink[][]; problems: string[] }> {
    const { services, place } = await this.context.open();
    return listChains(services, place, { all, limit });
  }

  /** Whose work the session with this whole id carries on, and who carries on its own. */
  async lineage(id: string): Promise<Lineage> {
    return lineageOf(await this.context.services(), id);
  }

  /** The handoff of the session `id`, or else the one that a new session here would carry on from. */
  async find(id?: string): Promise<FoundHandoff | undefined> {
    const services = await this.context.services();
    return this.#find(services, await this.context.placeIn(services), id);
  }

  /** The same for a session that is named, leaving no trace of this folder in the store. */
  async peek(id: string): Promise<FoundHandoff | undefined> {
    return this.#find(await this.context.services(), await this.context.locate(), id);
  }

  /** The baton of the latest session in any project. One that a person drove comes before one that ran by itself. */
  async latest(): Promise<{ sessionId: string; text: string } | undefined> {
    const services = await this.context.services();
    const recent = await workedSessions(services.archive.store, { limit: 100 });
    const session = recent.find(({ headless }) => !headless) ?? recent[0];
    return session && { sessionId: session.id, text: await previewBaton(services, session) };
  }

  /** What to start for a session's work to go on. One that can no longer be reopened goes on from its baton. */
  async resume(request: ResumeRequest = {}): Promise<Resumption> {
    const named = request.harness === undefined ? undefined : await this.context.harnessNamed(request.harness);
    const { services, place } = await this.context.open();
    const session = await sessionToResume(services, place, request.session);
    if (named) return handingOver(services, session, named, place);
    const own = services.harnesses.find(({ name }) => name === session.harness);
    if (!own) {
      const message = `That session is from ${session.harness}, which carryon cannot start.`;
      throw new CarryonError('no-harness', message, 'Name an agent with --in.');
    }
    return (await reopening(services, session, own)) ?? handingOver(services, session, own, place);
  }

  /** In a sandbox a baton can be read, though no receipt can be left. */
  async #undelivered(found: Replayable, error: unknown): Promise<string> {
    if (!isRefusedWrite(error) || !(await this.context.sandbox())) throw error;
    this.context.warn(
      'In this sandbox the delivery cannot be put on record. The user can type /carryon:replay for that.',
    );
    return found.baton();
  }

  async #find(services: Services, here: Place, id: string | undefined): Promise<FoundHandoff | undefined> {
    const current = await storedCurrentSession(services);
    const { found, problems } = await findReplayable(services, here, id, current);
    for (const problem of problems) this.context.warn(problem);
    return (
      found && {
        sessionId: found.sessionId,
        isShared: found.isShared,
        baton: () => found.baton(),
        deliver: (to = current) => found.baton(to).catch((error: unknown) => this.#undelivered(found, error)),
        show: () => found.show(),
        export: (binaries = noBinaries) => found.export(binaries),
        canApply: () => canApply(found, here),
        apply: (consent) => applyPatch(found, here, consent),
      }
    );
  }
}
