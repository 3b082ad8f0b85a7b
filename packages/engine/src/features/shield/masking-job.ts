import { scrub, scrubStatus } from '../../scrub/scrub.ts';
import type { Job } from '../../services/jobs.ts';
import { localTime } from '../../system/format.ts';

/** Takes a secret that the shield has just learned out of what is stored already. */
export const maskingJob: Job = {
  name: 'masking',
  title: 'Masking again',
  after: ['start', 'turn-end', 'end'],
  // That spares most sessions a second process.
  graceMs: 150,
  async left(services, place) {
    const { isUnderWay, dueAt } = scrubStatus(services, place);
    const left = isUnderWay ? 'part done' : dueAt && `all is read for new secrets from ${localTime(dueAt)}`;
    return left && `${left}; \`carryon shield scrub\` finishes it now`;
  },
  async run(services, place, pause) {
    await services.shields.of(place, { thorough: true });
    await scrub(services, place, { hasStored: true, isPolite: true, pause });
  },
};
