import type { StoredPart } from '../feature.ts';
import { autonoteJob } from './autonote/job.ts';
import { autonoteNotices, queueAutonote } from './autonote/session.ts';
import { askToRecord, knowledgeAtStart } from './session.ts';

export const on: StoredPart['on'] = {
  'new-context': async ({ start, room }, { services, place }) => [
    ...(await knowledgeAtStart(services, start, place, room)),
    ...(await autonoteNotices(services)),
  ],
  prompt: (event, { services }) => askToRecord(services, event),
  'session-over': ({ run }, { services }) => queueAutonote(services, run),
};

export const jobs = [autonoteJob];
