import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { proxying } from '../src/proxy/index.ts';
import { printed } from './logs.ts';

describe('a request', () => {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const request = (secret) => ({
    systemInstruction: { parts: [{ text: secret }] },
    contents: [
      { role: 'user', parts: [{ text: secret }, { inlineData: { mimeType: 'image/png', data: 'hunter2' } }] },
      { parts: [{ thoughtSignature: 'hunter2', functionCall: { id: 'hunter2', name: 'x', args: { id: secret } } }] },
      { parts: [{ functionResponse: { id: 'hunter2', name: 'x', response: { output: printed(secret) } } }] },
      { parts: [{ inlineData: { mimeType: 'text/plain', data: base64(secret) } }, { fromTheFuture: [secret] }] },
    ],
  });

  it.each([
    ['the Gemini API', request],
    ['Code Assist', (secret) => ({ project: 'hunter2', request: request(secret) })],
  ])('to %s gives every text, and no id, image or signature', (_, make) => {
    const body = make('hunter2');
    for (const each of proxying.format.textsIn(body, new Map())) each.replace(each.text.replace('hunter2', 'masked'));
    expect(body).toEqual(make('masked'));
  });

  it("gives a command's own output with what the command was, also for one of the user's", () => {
    const name = 'run_shell_command';
    const escaped =
      'I ran the following shell command:\n```sh\ncat b\n```\n\nThis produced the following result:\n```\nB=2\n```';
    const parts = [
      { functionCall: { id: '1', name, args: { command: 'cat a' } } },
      { functionResponse: { id: '1', name, response: { output: printed('A=1') } } },
      { text: escaped },
    ];
    const results = proxying.format.textsIn({ contents: [{ parts }] }, new Map()).filter(({ answers }) => answers);
    expect(results.map(({ text, answers }) => [text, proxying.actionOf(answers, []).command])).toEqual([
      ['A=1', 'cat a'],
      ['B=2', 'cat b'],
    ]);
  });

  it("gives a file's lines without the words of a partial read, or what a hook added", () => {
    const header =
      "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 2-2 of 9 total lines.\nAction: To read more of the file, you can use the 'start_line' and 'end_line' parameters in a subsequent 'read_file' call. For example, use start_line: 3.\n\n--- FILE CONTENT (truncated) ---\n";
    const output = `${header}A=1\n\n<hook_context>Write your handoff.</hook_context>`;
    const parts = [
      { functionCall: { id: '1', name: 'read_file', args: { file_path: 'prod.env' } } },
      { functionResponse: { id: '1', name: 'read_file', response: { output } } },
    ];
    const texts = proxying.format.textsIn({ contents: [{ parts }] }, new Map());
    expect(texts.filter(({ answers }) => answers).map(({ text }) => text)).toEqual(['A=1']);
    expect(texts.map(({ text }) => text).join('')).toContain(output);
  });
});

describe('the launch', () => {
  function launch({ files = {}, env = {}, args = [] }) {
    const scratch = new Scratch();
    scratch.write('../home/.gemini/settings.json', '{"security": {"auth": {"selectedType": "oauth-personal"}}}');
    for (const [path, text] of Object.entries(files)) scratch.write(path, text);
    const given = { args, env: { ...scratch.env, ...env }, cwd: scratch.project };
    return proxying.launch(given, ({ url }) => `via ${url}`).env;
  }

  it("routes each way of signing in, to the user's own address if they have one", () => {
    const files = { '../home/.gemini/.env': '\uFEFFGOOGLE_GEMINI_BASE_URL="https://gateway.example"\r\n' };
    expect(launch({ files, env: { GOOGLE_CLOUD_LOCATION: 'europe-west4' } })).toMatchObject({
      GOOGLE_GEMINI_BASE_URL: 'via https://gateway.example',
      GOOGLE_VERTEX_BASE_URL: 'via https://europe-west4-aiplatform.googleapis.com',
      CODE_ASSIST_ENDPOINT: 'via https://cloudcode-pa.googleapis.com',
    });
  });

  it("lets no project's file choose a host", () => {
    const { GOOGLE_VERTEX_BASE_URL: url } = launch({ files: { '.env': 'GOOGLE_CLOUD_LOCATION=other.example/' } });
    expect(url).toBe('via https://aiplatform.googleapis.com');
    expect(() => launch({ files: { '.env': 'CODE_ASSIST_ENDPOINT=https://other.example' } })).toThrow(
      '.env sets CODE_',
    );
  });

  it.each([
    [{ args: ['-s'] }, 'sandbox'],
    [{ env: { GEMINI_SANDBOX: 'docker' } }, 'sandbox'],
    [{ files: { '.gemini/settings.json': '{"tools": {"sandbox": {"enabled": true}}}' } }, 'sandbox'],
    [{ args: ['--acp'] }, 'editor'],
    [{ files: { '../home/.gemini/settings.json': '{}' } }, 'signing in'],
  ])('is refused with %j', (given, cause) => expect(() => launch(given)).toThrow(cause));
});
