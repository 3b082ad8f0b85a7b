// A harness's descriptor imports this at every start, so it loads nothing heavy.

export { field, member, textField } from './fields.ts';
export { defineHarness } from './harness.ts';
export { answerHook, answerOversizeHook, type Connect } from './hooks.ts';
export { oweStart } from './late-start.ts';
