/**
 * An agent that keeps its work and holds back secrets, with carryon's libraries and no harness or engine.
 *
 *     npx tsx examples/agent-loop/main.ts DATA_FOLDER 'a request'
 */
import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { type Action, asInjection, type Draft, inherit, quoted, renderBaton, type SessionState } from '@carryon/core';
import { Archive, foldSession, recall } from '@carryon/memory';
import { Screen } from '@carryon/shield/screen';
import { openVault } from '@carryon/shield/vault';
import { askModel, fromUser, resultBlock } from '../shared/model.ts';
import { runTool, type ToolCall, type ToolResult } from '../shared/tools.ts';

const [folder, typed] = process.argv.slice(2);
if (!folder || !typed) throw new Error('Give a folder for the data, and a request.');
const cwd = process.cwd();
const session = { id: randomUUID(), harness: 'agent-loop', project: cwd, worktree: cwd, cwd };

// The shield. Its vault keeps placeholders the same, and restorable, from one run to the next.
const vault = openVault(join(folder, 'vault'));
const screen = new Screen(
  { key: vault.shieldKey(cwd), remedies: { allow: '', grant: '' } },
  {
    list: () => vault.list(cwd),
    add: (secrets, source) => vault.add(cwd, secrets, source),
    get: (placeholder) => vault.get(cwd, placeholder)?.value,
  },
);
const mask = <T>(value: T) => screen.mask(value);

// Memory. Nothing enters or leaves it unmasked.
const store = await openSqliteStore(join(folder, 'store.db'));
const archive = new Archive({ store, maskFor: () => mask, placeOf: async () => session });

async function record(draft: Draft): Promise<string> {
  const id = randomUUID();
  await archive.add(session, [{ ...draft, id, at: new Date().toISOString() }]);
  return id;
}

/** Each session goes on from the one before it, so a rule that the user gave in the first still holds in the tenth. */
async function stateSoFar(): Promise<SessionState | undefined> {
  let state: SessionState | undefined;
  for (const { id } of (await store.sessions({ project: cwd })).reverse())
    ({ state } = await foldSession(store, id, { inherited: state && inherit(state) }));
  return state;
}

/** Where the work stands, and what any earlier one said that bears on the request. */
async function history(request: string): Promise<string[]> {
  const state = await stateSoFar();
  const hits = await recall(archive, request, { project: cwd, sessionId: session.id });
  return [
    state ? renderBaton({ state }, { howToFetch: () => '' }) : '',
    hits.length > 0 ? asInjection(hits.map(({ snippet }) => quoted(snippet)).join('\n')) : '',
  ];
}

/** The tool gets real values in place of placeholders, and the model gets placeholders in place of real values. */
async function useTool(call: ToolCall): Promise<ToolResult> {
  const action = { type: call.name === 'write' ? 'edit' : 'read', paths: [resolve(call.input.path)] } satisfies Action;
  const use = { tool: call.name, input: call.input, action };
  const id = await record({ kind: 'call', ...use });

  const { input, refusal } = await screen.admit(use);
  const raw = refusal === undefined ? await runTool({ ...call, input }) : { text: refusal, isError: true };
  const outcome = raw.isError ? 'error' : 'ok';
  const text = screen.maskResult({ ...use, outcome }, raw.text);
  await record({ kind: 'result', call: id, outcome, text });
  return { text, isError: raw.isError };
}

const request = mask(typed);
const messages = [fromUser(...(await history(request)), request)];
await record({ kind: 'prompt', text: request });

for (;;) {
  const { text, calls } = await askModel(messages);
  if (text) {
    await record({ kind: 'reply', text });
    console.log(text);
  }
  if (calls.length === 0) break;
  const content = [];
  for (const call of calls) {
    const result = await useTool(call);
    content.push(resultBlock(call, result.text, result.isError));
  }
  messages.push({ role: 'user', content });
}
await store.close();
