import { CarryonError, type ContextReport } from '@carryon/core';
import type { Reading } from '@carryon/gauge';
import type { SessionHealth } from '../features/gauge/health.ts';
import { drawStatusLine } from '../features/gauge/status-line.ts';
import type { Context } from './context.ts';

export class GaugeApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Takes in the figures that a harness gives its status line, and draws the gauge. It opens no store. */
  async statusLine(sessionId: string, report: ContextReport): Promise<{ reading: Reading; text: string } | undefined> {
    const { home, env } = this.context.resources;
    return drawStatusLine(home, env, sessionId, report);
  }

  /** Of the session `id`, or else of the one that this process was started from, or else of the latest here. */
  async health(id?: string): Promise<SessionHealth> {
    const services = await this.context.services();
    const { findSession, storedCurrentSession } = await import('../archive/sessions.ts');
    const named = id ?? (await storedCurrentSession(services));
    const [session] =
      named === undefined
        ? await services.archive.store.sessions({ worktree: (await this.context.placeIn(services)).worktree, limit: 1 })
        : [await findSession(services, named)];
    if (session) return (await import('../features/gauge/health.ts')).gatherHealth(services, session);
    const remedy = 'Name one from `carryon sessions --all`.';
    throw new CarryonError('no-session', 'No session has run in this folder.', remedy);
  }
}
