import { effectOf } from '@carryon/core/client';
import type { StoredPart } from '../feature.ts';
import { embeddingJob } from './embedding-job.ts';
import { helpWithFailure, hintsFor, recallFor } from './hints.ts';

export const on: StoredPart['on'] = {
  // A prompt that has brought a baton needs nothing more.
  prompt: async (event, { services, effects }) => (effectOf(effects, 'inject') ? [] : recallFor(services, event)),
  'tool-result': (event, { services }) => helpWithFailure(services, event),
  touched: (event, { services }) => hintsFor(services, event),
};

export const jobs = [embeddingJob];
