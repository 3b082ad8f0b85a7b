import type { Declaration } from '@carryon/core';

/** No `ask`: a command hook cannot put a question to the user. */
export const HOOKS: Declaration = {
  harness: 'codex',
  mode: 'hooks',
  effects: ['inject', 'notify', 'rewrite', 'deny', 'reply', 'continue', 'wait'],
  effectsAt: {
    start: ['inject', 'notify'],
    prompt: ['inject', 'notify', 'deny'],
    command: ['inject', 'notify', 'deny', 'reply'],
    'tool-call': ['inject', 'notify', 'rewrite', 'deny'],
    'tool-result': ['inject', 'notify', 'rewrite'],
    question: ['notify', 'deny'],
    'turn-end': ['notify', 'continue', 'wait'],
    'request-failed': ['notify'],
    compacting: ['notify'],
  },
  showsRoutine: true,
  hasMcpTools: true,
  unmasked: ['commands that are still running', 'failing MCP calls', '! output', 'AGENTS.md', 'skills'],
};
