// For carryon's CLI. It is no part of the public API, and may change in any release.

export { answerHook } from './hook.ts';
export { readStatusInput, removeStatusLine, setUpStatusLine } from './status-line.ts';
export { answerUnreadHook } from './unread-hook.ts';
