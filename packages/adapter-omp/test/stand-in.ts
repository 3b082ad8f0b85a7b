import { createExtension } from '../src/host/index.ts';

const COMMANDS = [{ name: 'status', description: 'Report', instructions: 'No engine answered.' }];

/** Does with an extension's answers what omp 18.2 does, for the conformance suite. */
export async function attachToOmp({ engine, toModel, toUser, toTool, askUser, clear, offerTool }, mode) {
  const [handlers, commands] = [new Map(), new Map()];
  const emit = (event) => handlers.get(event.type)?.(event, context);
  let [branch, unsent, sessions, isAborted] = [[], [], 0, false];
  const append = (entry) => branch.push({ id: `${branch.length}`, timestamp: new Date().toISOString(), ...entry });

  const context = {
    mode,
    hasUI: mode === 'tui',
    cwd: '/home/dev/shop',
    model: { id: 'scripted' },
    ui: {
      notify: toUser,
      confirm: async (title) => askUser(title),
      setWidget: (_, widget) => toUser(widget?.({}).render(120)),
    },
    sessionManager: {
      getSessionId: () => `session-${sessions}`,
      getSessionFile: () => `/home/dev/.omp/agent/sessions/-shop/${sessions}.jsonl`,
      getHeader: () => null,
      getBranch: () => branch,
    },
    getContextUsage: () => ({ tokens: 14_574, contextWindow: 200_000 }),
    isIdle: () => true,
    abort() {
      isAborted = true;
    },
    setTimeout,
    setInterval() {},
  };
  const commandContext = {
    ...context,
    async waitForIdle() {},
    async newSession() {
      [branch, unsent, sessions] = [[], [], sessions + 1];
      clear();
      await emit({ type: 'session_switch', reason: 'new' });
      return { cancelled: false };
    },
  };

  /** omp sends the whole history each time. Only what is new matters here. */
  async function request(...messages) {
    const all = [...unsent.splice(0), ...messages];
    toModel((await emit({ type: 'context', messages: all }))?.messages ?? all);
  }

  async function prompt(event) {
    isAborted = false;
    const { message } = (await emit(event)) ?? {};
    if (!isAborted) await request({ role: 'user', content: event.prompt }, ...(message ? [message] : []));
  }

  async function type(input, start) {
    const { text = input.text, handled } = (mode === 'tui' && (await emit(input))) || {};
    const [, name, args] = /^\/(\S+) ?(.*)/.exec(text) ?? [];
    if (handled) return;
    await (name ? commands.get(name).handler(args, commandContext) : prompt({ ...start, prompt: text }));
  }

  class Tool {
    constructor(readonly name) {}
    async execute(_, input) {
      toTool(input);
    }
  }

  async function useTool(call, result) {
    const { block, reason, input = call.input } = (await emit(call)) ?? {};
    if (block) return request({ role: 'toolResult', content: reason });
    // An input that `tool_call` returns replaces the model's own.
    unsent.push({ role: 'assistant', content: input });
    await new Tool(call.toolName).execute(call.toolCallId, input);
    await request({ role: 'toolResult', content: (await emit(result))?.content ?? result.content });
  }

  const agent = {
    sessionManager: context.sessionManager,
    extensionRunner: { createCommandContext: () => commandContext },
  };
  const runtime = {
    env: {},
    pid: 1,
    transport: () => engine,
    commands: async () => COMMANDS,
    withLauncher: String,
    log: toUser,
  };
  await createExtension(runtime)({
    pi: {
      settings: { getGlobalSettings: () => ({}), getProjectSettings: () => ({}), getShellConfig: () => ({ env: {} }) },
      ExtensionToolWrapper: Tool,
      AgentRegistry: { global: () => ({ list: () => [{ session: agent }] }) },
    },
    on: (name, handler) => handlers.set(name, handler),
    registerCommand: (name, command) => commands.set(name, command),
    registerTool: ({ name, execute }) => offerTool(name, async (input) => toModel(await execute('id', input))),
    async sendUserMessage(text, { attribution }) {
      await prompt({ type: 'before_agent_start', prompt: text, systemPrompt: [] });
      // A headless command waits for the turn that it starts.
      if (mode === 'print' && attribution === 'user') await emit({ type: 'agent_end', messages: [] });
    },
    appendEntry: (customType, data) => append({ type: 'custom', customType, data }),
  });

  return async (events) => {
    const [first, second] = events;
    if (first.type === 'input') return type(first, second);
    if (first.type === 'tool_call') return useTool(first, second);
    for (const event of events) {
      if (event.type === 'session_compact') {
        append(event.compactionEntry);
        unsent = [{ role: 'compactionSummary', summary: event.compactionEntry.summary }];
      }
      const { decision, reason } = (await emit(event)) ?? {};
      if (decision !== 'block') continue;
      await emit({ type: 'agent_end', messages: [], willContinue: true });
      return prompt({ type: 'before_agent_start', prompt: reason, systemPrompt: [] });
    }
  };
}
