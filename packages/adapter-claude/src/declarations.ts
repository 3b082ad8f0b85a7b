import type { Declaration } from '@carryon/core/client';

export const MOD: Declaration = {
  harness: 'claude',
  mode: 'mod',
  effects: [
    'inject',
    'notify',
    'rewrite',
    'deny',
    'ask',
    'standby',
    'reply',
    'relay',
    'gauge',
    'tools',
    'answer',
    'continue',
    'wait',
    'image',
  ],
  showsRoutine: true,
};

/** No `ask`: the client's own dialog would offer to save a restored secret in a permission rule. */
export const HOOKS: Declaration = {
  harness: 'claude',
  mode: 'hooks',
  effects: ['inject', 'notify', 'rewrite', 'deny', 'reply', 'continue', 'wait'],
  effectsAt: {
    start: ['inject', 'notify'],
    prompt: ['inject', 'notify', 'deny'],
    command: ['inject', 'notify', 'deny', 'reply'],
    'tool-call': ['inject', 'notify', 'rewrite', 'deny'],
    'tool-result': ['inject', 'notify', 'rewrite'],
    question: ['notify', 'deny'],
    'turn-end': ['inject', 'notify', 'continue', 'wait'],
    compacting: ['notify'],
  },
  showsRoutine: true,
  unmasked: ['failing commands', '@mentions', '! output', 'CLAUDE.md', 'skills', 'side requests'],
};
