/** These do with the adapter's answers what Claude Code 2.1 does, for the conformance suite. */
import { answerHook } from '@carryon/adapter-kit';
import { EngineClient } from '@carryon/core/client';
import { vi } from 'vitest';
import { claudeHarness } from '../src/node/harness.ts';

const ENV = { CLAUDE_PID: '1', CLAUDE_PROJECT_DIR: '/home/dev/project' };

export async function attachHooks({ engine, toModel, toUser, toTool }) {
  const connect = (hello) => ({ dispatch: (event) => new EngineClient(hello).dispatch(engine, event) });

  async function run(payload) {
    const answer = JSON.parse(await answerHook(claudeHarness(), JSON.stringify(payload), ENV, connect));
    const { systemMessage, reason, hookSpecificOutput: specific = {} } = answer;
    toUser(systemMessage);
    (payload.hook_event_name === 'Stop' ? toModel : toUser)(reason);
    if (!reason) toModel(payload.prompt);
    toModel(specific.additionalContext);
    return specific;
  }

  return async (payloads) => {
    for (const payload of payloads) {
      const { permissionDecisionReason: refusal, updatedInput, updatedToolOutput } = await run(payload);
      if (refusal) return toModel(refusal);
      if (payload.hook_event_name === 'PreToolUse') toTool(updatedInput ?? payload.tool_input);
      else toModel(payload.error ?? updatedToolOutput ?? payload.tool_response);
    }
  };
}

export async function attachMod({ engine, toModel, toUser, toTool, askUser, clear, offerTool }) {
  const hooks = new Map();
  const emit = (name, input, beneath = async () => ({})) => hooks.get(name)($, input, beneath);
  const drawn = [];

  const $ = {
    plugin: { root: '/plugin' },
    clock: { sleep: (ms, { signal }) => engine.sleep(ms, signal) },
    env: { async get() {}, async set() {} },
    fs: { exists: async () => false },
    process: {
      hookEnv: async () => ENV,
      open: async () => ({ token: await engine.open() }),
      send: ({ token, text }) => engine.send(token, text),
      read: async ({ token }) => ({ stream: 'stdout', text: await engine.read(token) }),
      close: ({ token }) => engine.close(token),
    },
    command: { run: async ({ command }) => command === 'clear' && clear() },
    prompt: { submit: async ({ text }) => toModel(text) },
    session: { usage: async () => ({ context: { tokens: 14_574, window: 200_000 } }) },
    tool: {
      async register({ name }) {
        const tool = `mcp__carryon__${name}`;
        offerTool(tool, async (input) => toModel(await emit('tool.call', { tool, tool_use_id: 'id', ...input })));
        return { tool };
      },
    },
    ui: {
      log: toUser,
      resolve: () => ({}),
      invalidate: (event) => drawn.push(emit(event, { props: { bodyColumns: 120 } }).then(toUser)),
    },
  };

  async function classic(payload) {
    const { block, additionalContext } = await emit(`classic.${payload.hook_event_name}`, payload);
    toUser(block);
    if (!block) toModel(payload.prompt);
    toModel(additionalContext);
    if (payload.hook_event_name === 'Stop') await emit('turn.complete', { reason: 'answer' });
  }

  async function type(payload) {
    const [, command, args] = /^\/(\S+) ?(.*)/.exec(payload.prompt) ?? [];
    const send = async ({ text = payload.prompt }) => classic({ ...payload, prompt: text }).then(() => ({}));
    const { text, drop } = command
      ? await emit('command.run', { command, args, origin: { kind: 'composer' } }, send)
      : await emit('prompt.submit', { text: payload.prompt, origin: { kind: 'composer' } }, send);
    toUser(text ?? drop);
  }

  async function useTool({ tool_name: tool, tool_use_id, tool_input }, { tool_response: result, error }) {
    const answer = await emit('tool.call', { tool, tool_use_id, ...tool_input }, async (input) => {
      const { decision, reason } = await emit('tool.check', { tool_use_id }, async () => ({ decision: 'allow' }));
      if (decision === 'ask' && !askUser(reason)) return { deny: 'The user declined.' };
      toTool(input);
      return error ? { isError: true, text: error } : { result };
    });
    toModel(answer);
  }

  // The mod keeps its state in its modules.
  vi.resetModules();
  vi.stubGlobal('h', (_element, _props, ...children) => children);
  (await import('../src/host/index.ts')).register((name, ...rest) => {
    hooks.set(name, rest.at(-1));
    return { catch() {} };
  });
  await emit('session.start', {});

  return async (payloads) => {
    const [first, second] = payloads;
    if (first.prompt) await type(first);
    else if (first.tool_name) await useTool(first, second);
    else for (const payload of payloads) await classic(payload);
    await Promise.all(drawn);
  };
}
