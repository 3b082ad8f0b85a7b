/** Records in the shapes that Gemini CLI 0.72 writes. */
import { hash } from 'node:crypto';

export const CWD = '/home/dev/my shop';
export const SESSION = '5e551041-0000-4000-8000-000000000001';
export const LOG = 'session-2026-04-01T09-00-5e551041.jsonl';

let count = 0;
const stamp = () => ({ id: `message-${++count}`, timestamp: new Date(Date.UTC(2026, 3, 1, 9) + count).toISOString() });
const parts = (...texts) => texts.map((text) => ({ text }));

export const header = (more = {}) => ({ sessionId: SESSION, projectHash: hash('sha256', CWD), kind: 'main', ...more });
export const user = (...texts) => ({ ...stamp(), type: 'user', content: parts(...texts) });
export const shownAs = (typed, ...sent) => ({ ...user(...sent), displayContent: parts(typed) });
export const context = () => user(`<session_context>\n- **Workspace Directories:**\n  - ${CWD}\n</session_context>`);
export const note = (type, content) => ({ ...stamp(), type, content });

export const said = (content, input = 900) => ({
  ...stamp(),
  type: 'gemini',
  content,
  model: 'gemini-3.8-flash',
  tokens: { input, output: 10 },
});

/** A response as it is written before its call, while that runs, and once it has ended. */
export function called(name, args, response = { output: '' }, status = response.error ? 'error' : 'success') {
  const message = said('');
  const call = { id: `call-${count}`, name, args };
  const result = [{ functionResponse: { id: call.id, name, response } }];
  return [
    message,
    { ...message, toolCalls: [{ ...call, status: 'scheduled' }] },
    { ...message, toolCalls: [{ ...call, status, result }] },
    { ...stamp(), type: 'user', content: result },
  ];
}

export const printed = (text, status = '') =>
  `<untrusted_context>\nOutput: ${text}${status}\nProcess Group PGID: 7\n</untrusted_context>`;

/** A compression that keeps these records. */
export const compression = (...kept) => [
  { $set: { sessionId: SESSION } },
  user('<state_snapshot>Tax is being added.</state_snapshot>'),
  { ...stamp(), type: 'gemini', content: parts('Got it. Thanks for the additional context!') },
  ...kept.map(({ type, content }) => ({ ...stamp(), type, content: type === 'user' ? content : parts(content) })),
  { $patch: { removeIds: kept.map(({ id }) => id) } },
];

export const jsonl = (records) =>
  `${records
    .flat()
    .map((each) => JSON.stringify(each))
    .join('\n')}\n`;
