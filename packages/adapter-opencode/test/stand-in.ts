import { createHooks } from '../src/host/plugin.ts';

const COMMANDS = [{ name: 'status', description: 'Report', instructions: 'No engine answered.' }];
const MODEL = { id: 'scripted', limit: { context: 200_000, output: 64_000 } };

export const recordings = {
  start: [{ play: 'open' }],
  prompt: [{ play: 'type', text: '<<TYPED>>' }],
  tool: [{ play: 'tool', input: { command: 'echo <<INPUT>>' }, output: '<<OUTPUT>>' }],
  failure: [{ play: 'tool', input: { command: 'echo <<INPUT>>' }, error: '<<OUTPUT>>' }],
  turnEnd: [{ play: 'idle' }],
  compaction: [{ play: 'compact' }],
  command: [{ play: 'type', text: '/carryon:status <<TYPED>>' }],
  end: [{ play: 'dispose' }],
};

/** Calls the plugin's hooks, and does with their changes what opencode 1.19 does, for the conformance suite. */
export async function attachToOpencode({ engine, toModel, toUser, toTool, clear, offerTool }, isHeadless) {
  let [sessionID, history, sent, ids] = ['ses_0', [], 0, 0];
  const emit = (type, more) => hooks.event({ event: { type, properties: { sessionID, ...more } } });
  const newPart = (fields) => ({ id: `prt_${ids++}`, sessionID, messageID: 'msg', ...fields });

  /** opencode sends the whole history each time. Only what is new matters here. */
  async function request(...parts) {
    await emit('session.status', { status: { type: 'busy' } });
    history.push({ info: { sessionID }, parts });
    const messages = structuredClone(history);
    await hooks['experimental.chat.messages.transform']({}, { messages });
    await hooks['chat.params']({ sessionID, agent: 'build', model: MODEL }, {});
    for (const { parts: each } of messages.slice(sent))
      toModel(each.map(({ text, state }) => text ?? [state.input, state.output ?? state.error]));
    sent = history.length;
    await emit('message.updated', { info: { tokens: { total: 14_574 } } });
  }

  async function prompt({ body }) {
    const parts = body.parts.map(newPart);
    await hooks['chat.message']({ sessionID }, { message: {}, parts });
    await (body.noReply ? toUser(parts) : request(...parts));
  }

  async function tool({ input: args, output, error }) {
    // Some providers give every call the same id.
    const call = { tool: 'bash', sessionID, callID: 'call_0' };
    const state = { input: args };
    const part = newPart({ type: 'tool', ...call, state });
    try {
      await emit('message.part.updated', { part: { ...part, state: { status: 'running' } } });
      await hooks['tool.execute.before'](call, { args });
      toTool(args);
      // As an edit does, it saves its input again.
      state.input = structuredClone(args);
      if (error) throw new Error(error);
      const result = { output, metadata: { output, exit: 0 } };
      await hooks['tool.execute.after']({ ...call, args }, result);
      Object.assign(state, result);
    } catch ({ message }) {
      state.error = message;
    }
    await request(part);
  }

  const client = {
    session: {
      get: async ({ path }) => ({ data: { ...path, time: { created: 0 } } }),
      message: async () => ({ data: {} }),
      messages: async () => ({ data: [] }),
      create: async () => ({ data: { id: `ses_${ids++}` } }),
      prompt,
      promptAsync: prompt,
    },
    tui: {
      showToast: async ({ body }) => toUser(body.message),
      async publish({ body: { properties } }) {
        if (properties.command) return onCommand({ properties });
        [sessionID, history, sent] = [properties.sessionID, [], 0];
        clear();
      },
    },
  };
  const runtime = { env: {}, pid: 1, transport: () => engine, commands: async () => COMMANDS, log: toUser, isHeadless };
  const hooks = await createHooks({ client, directory: '/home/dev/shop' }, runtime);
  for (const [name, { execute }] of Object.entries(hooks.tool))
    offerTool(name, async (input) => toModel(await execute(input, { sessionID })));

  let onCommand;
  await (await import('../src/host/terminal.ts')).default.tui({
    event: {
      on(_, handler) {
        onCommand = handler;
      },
    },
    theme: { current: {} },
    slots: {
      register({ slots }) {
        slots.session_prompt_right({}, { session_id: sessionID }).show = toUser;
      },
    },
  });

  const type = ({ text }) => prompt({ body: { parts: [{ type: 'text', text }] } }).catch(() => {});
  const plays = {
    // A session starts with its first message. This one is carryon's own, and so is no prompt.
    async open() {
      const parts = [newPart({ type: 'text', text: '', metadata: { carryon: { own: 'prompt' } } })];
      await hooks['chat.message']({ sessionID }, { message: {}, parts });
      if (parts.length > 1) history.push({ info: { sessionID }, parts });
    },
    type,
    tool,
    async idle() {
      for (const type of ['busy', 'idle', 'idle']) await emit('session.status', { status: { type } });
    },
    async compact() {
      const summary = { text: 'A summary.' };
      await hooks['experimental.session.compacting']({ sessionID });
      await hooks['experimental.text.complete']({ sessionID }, summary);
      await emit('session.compacted');
      [history, sent] = [[{ info: { sessionID }, parts: [newPart({ type: 'text', ...summary })] }], 0];
    },
    dispose: () => hooks.dispose(),
  };
  return async ([payload]) => void (await plays[payload.play](payload));
}
