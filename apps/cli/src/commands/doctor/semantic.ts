import { carryon } from '../../carryon.ts';
import { count } from '../../output.ts';
import { progressLines } from '../../progress.ts';
import { describeModel, semanticGaps } from '../semantic.ts';
import { type Check, failure, ok, warning } from './check.ts';

export const semantic: Check = {
  id: 'semantic',
  title: 'By meaning',
  needs: ['store'],
  async run() {
    const status = await carryon.semantic.status();
    if (!status.isOn) return undefined;
    const text = [`${describeModel(status)}.`, ...semanticGaps(status)].join(' ');
    if (status.problem) return failure(status.problem, `Until then, search goes by keywords. The model is ${text}`);
    const fix = async () => `Made ${count((await carryon.data.reindex(progressLines('event'))).vectors, 'vector')}.`;
    return status.waiting + status.notesWaiting > 0
      ? warning(text, 'Keywords find all of it meanwhile.', fix)
      : ok(text);
  },
};
