import { setTimeout as sleep } from 'node:timers/promises';
import type { Place } from '@carryon/core';
import type { Job } from '../../../services/jobs.ts';
import type { Services } from '../../../services/services.ts';
import { count } from '../../../system/format.ts';
import { harnessModels } from '../model/harness-models.ts';
import type { AutonoteLine } from './log.ts';
import { isAutonoteDue, openLog } from './session.ts';

/** A harness writes its last lines after it has said that the session is over. */
const TRANSCRIPT_LAG_MS = 1000;

/** What follows a session: it runs only if autonote is on, and tries no failure again. */
export async function runDueAutonotes(services: Services, here: Place): Promise<AutonoteLine[]> {
  if (!(await isAutonoteDue(services))) return [];
  await sleep(TRANSCRIPT_LAG_MS);
  return (await import('./run.ts')).runAutonote(services, await harnessModels(services, here), 'due');
}

export const autonoteJob: Job = {
  name: 'autonote',
  title: 'Autonote',
  after: ['start', 'end'],
  runsApart: true,
  isWorthAProcess: isAutonoteDue,
  async left(services) {
    const sessions = services.config.autonote.enabled ? (await openLog(services)).waiting().length : 0;
    return sessions > 0 ? `${count(sessions, 'session')} to go; \`carryon autonote run\` finishes it now` : undefined;
  },
  run: runDueAutonotes,
};
