import type { Declaration } from '@carryon/core/client';

/** With nobody at the prompt, omp exits before a new session could begin, and has nowhere to draw. */
export const HEADLESS: Declaration = {
  harness: 'omp',
  mode: 'headless extension',
  effects: [
    'inject',
    'notify',
    'rewrite',
    'deny',
    'ask',
    'standby',
    'reply',
    'tools',
    'answer',
    'continue',
    'wait',
    'image',
  ],
  unmasked: ["some input to omp's advisor, memory and other opt-in calls", 'model calls made by tools'],
};

export const EXTENSION: Declaration = {
  ...HEADLESS,
  mode: 'extension',
  effects: [...HEADLESS.effects, 'relay', 'gauge'],
  showsRoutine: true,
};
