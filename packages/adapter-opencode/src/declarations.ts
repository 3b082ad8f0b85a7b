import type { Declaration } from '@carryon/core/client';

/** `opencode run` exits as soon as a turn has ended, and has nowhere to draw. No hook of opencode's can `ask`. */
export const HEADLESS: Declaration = {
  harness: 'opencode',
  mode: 'headless plugin',
  effects: ['inject', 'notify', 'rewrite', 'deny', 'standby', 'reply', 'tools', 'answer', 'image'],
  heedsGrants: true,
};

export const PLUGIN: Declaration = {
  ...HEADLESS,
  mode: 'plugin',
  effects: [...HEADLESS.effects, 'continue', 'wait', 'relay', 'gauge'],
  showsRoutine: true,
};
