let next = 0;
const stamp = () => ({ id: `e${++next}`, at: new Date(Date.UTC(2026, 0, 1) + next * 1000).toISOString() });

export const event = (kind, fields = {}) => ({ ...stamp(), kind, ...fields });
export const prompt = (text, fields) => event('prompt', { text, ...fields });
export const reply = (text) => event('reply', { text });

/** A call and its result. */
export function used(tool, action, outcome = 'ok', text = '', fields = {}) {
  const call = event('call', { tool, action, ...fields });
  return [call, event('result', { call: call.id, outcome, text, ...fields })];
}

export const ran = (command, outcome, text) => used('Bash', { type: 'command', command }, outcome, text);
export const edited = (path, outcome, fields) => used('Edit', { type: 'edit', paths: [path] }, outcome, '', fields);
export const read = (path, outcome) => used('Read', { type: 'read', paths: [path] }, outcome);
