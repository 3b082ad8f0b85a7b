// @ts-check
/** @import { Declaration, Env } from '@carryon/core' */
import { homedir } from 'node:os';
import { join } from 'node:path';

/** @type {Declaration} */
export const DECLARATION = {
  harness: 'quill',
  mode: 'hooks',
  effects: ['inject', 'notify', 'rewrite', 'deny', 'reply', 'continue', 'wait'],
  effectsAt: {
    start: ['inject', 'notify'],
    prompt: ['inject', 'notify', 'deny'],
    command: ['inject', 'notify', 'deny', 'reply'],
    'tool-call': ['deny'],
    'tool-result': ['rewrite'],
    'turn-end': ['notify', 'continue', 'wait'],
    end: [],
  },
  mostInjectedBytes: 4000,
};

/** @param {Env} env */
export const quillFolder = (env) => join(env.HOME ?? homedir(), '.quill');
