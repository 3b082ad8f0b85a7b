import type { Hooks, PluginInput } from './api.ts';
import { addCommands, onCommand } from './commands.ts';
import { onEvent } from './events.ts';
import { maskHistory } from './history.ts';
import { Instance, type OpencodeRuntime } from './instance.ts';
import { onCompacting, onDispose, onText } from './lifecycle.ts';
import { ownTools } from './own-tools.ts';
import { onMessage } from './prompts.ts';
import { maskRequests, maskSystemPrompt } from './requests.ts';
import { onToolCall, onToolResult } from './tool-calls.ts';

/** Agents that answer beside the conversation, perhaps with another model. */
const SIDE_AGENTS = ['title', 'compaction', 'summary'];

export async function createHooks(input: PluginInput, runtime: OpencodeRuntime): Promise<Hooks> {
  const instance = new Instance(input, runtime);
  const of = ({ sessionID }: { sessionID: string }) => instance.conversation(sessionID);
  const stopMasking = maskRequests(instance);

  return {
    ...(await ownTools(instance)),
    async config(config) {
      instance.config = config;
      await addCommands(instance, config);
    },
    async event({ event }) {
      const conversation = await instance.known(event.properties?.sessionID ?? '');
      if (conversation) await onEvent(conversation, event);
    },
    async dispose() {
      await onDispose(instance);
      stopMasking();
    },

    'command.execute.before': async (about, { parts }) =>
      onCommand(await of(about), about.command, about.arguments, parts),
    'chat.message': async (about, { message, parts }) => onMessage(await of(about), message, parts),
    async 'chat.params'(about) {
      if (!SIDE_AGENTS.includes(about.agent)) (await of(about)).model = about.model;
    },
    'tool.execute.before': async (call, { args }) => onToolCall(await of(call), call, args),
    'tool.execute.after': async (call, result) => result && onToolResult(await of(call), call, result),

    /** So that the commands which a baton names work in the agent's shell, and know which session runs them. */
    async 'shell.env'({ sessionID, callID }, { env }) {
      if (!sessionID) return;
      const conversation = await of({ sessionID });
      // By now the tool has its own copy of the command, and is about to save the input again.
      if (callID) conversation.calls.conceal(callID);
      env.PATH = runtime.withLauncher(env.PATH ?? runtime.env.PATH);
      env.CARRYON_SESSION_ID = conversation.session.id;
      // Inherited if opencode was started from another harness's session, which would then be taken for this one.
      if (runtime.env.CLAUDE_CODE_SESSION_ID) env.CLAUDE_CODE_SESSION_ID = '';
    },

    async 'experimental.chat.messages.transform'(_, { messages }) {
      if (messages[0]) await maskHistory(await of(messages[0].info), messages);
    },
    'experimental.chat.system.transform': ({ sessionID }, { system }) => maskSystemPrompt(instance, sessionID, system),
    'experimental.session.compacting': async (about) => onCompacting(await of(about)),
    'experimental.text.complete': async (about, output) => onText(await of(about), output),
  };
}
