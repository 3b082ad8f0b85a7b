import type { Declaration } from '@carryon/core';

/** No `ask`: Gemini CLI's dialog offers to save the answer as a rule, and hangs where nobody is there to give one. */
export const HOOKS: Declaration = {
  harness: 'gemini',
  mode: 'hooks',
  effects: ['inject', 'notify', 'rewrite', 'deny', 'reply', 'relay', 'continue', 'wait'],
  effectsAt: {
    start: ['inject', 'notify'],
    prompt: ['inject', 'notify', 'deny'],
    command: ['inject', 'notify', 'deny', 'reply', 'relay'],
    'tool-call': ['notify', 'rewrite', 'deny'],
    'tool-result': ['inject', 'notify', 'rewrite'],
    question: ['notify', 'deny'],
    'turn-end': ['notify', 'relay', 'continue', 'wait'],
    compacting: ['notify'],
  },
  showsRoutine: true,
  hasMcpTools: true,
  unmasked: ['! output', 'GEMINI.md', "skills' descriptions"],
};
