import type { Runtime } from '@carryon/adapter-kit/host';
import type { Api, Context, Events, Payload, Result } from './api.ts';
import { runCommand } from './commands.ts';
import { onCompacting, onContext, onLeavingBranch, onRequest } from './content.ts';
import { Conversation, Shared } from './conversation.ts';
import { isDisabled } from './environment.ts';
import { followSession, onCompacted, onShaken, onShutdown, watchForClear } from './lifecycle.ts';
import { offerTools } from './own-tools.ts';
import { onInput, onPrompt } from './prompts.ts';
import { maskTitles } from './titles.ts';
import { onToolCall, onToolResult } from './tool-calls.ts';
import { onAgentEnd, onStop } from './turns.ts';

type Handler<Name extends keyof Events> = (conversation: Conversation, payload: Payload<Name>) => Result<Name>;

async function onStart(conversation: Conversation): Promise<void> {
  conversation.shared.execution.attach(conversation.api.pi);
  maskTitles(conversation.api.pi, conversation.shared);
  conversation.gauge.onKey = (name) => runCommand(conversation, { name });
  watchForClear(conversation);
  await Promise.all([offerTools(conversation), followSession(conversation)]);
}

/**
 * Makes the factory that omp calls for each agent, and also just to check a plugin. So it only registers handlers:
 * the engine starts with the first event.
 */
export function createExtension(runtime: Runtime): (api: Api) => Promise<void> {
  const shared = new Shared(runtime);

  return async (api) => {
    if (isDisabled(api, runtime)) return;
    let conversation: Conversation | undefined;
    const within = (context: Context) => {
      conversation ??= new Conversation(api, shared, context);
      conversation.context = context;
      return conversation;
    };
    const on = <Name extends keyof Events>(name: Name, handler: Handler<Name>) =>
      api.on(name, (payload, context) => handler(within(context), payload));

    on('session_start', onStart);
    on('session_switch', (each) => followSession(each));
    on('session_branch', (each) => followSession(each, 'fork'));
    on('session_tree', (each) => followSession(each));
    on('session_compact', onCompacted);
    on('auto_compaction_end', onShaken);
    on('session_stop', onStop);
    on('agent_end', onAgentEnd);
    on('session_shutdown', onShutdown);

    on('input', onInput);
    on('before_agent_start', onPrompt);
    on('context', onContext);
    on('before_provider_request', onRequest);
    on('session_before_compact', onCompacting);
    on('session_before_tree', onLeavingBranch);
    on('tool_call', onToolCall);
    on('tool_result', onToolResult);

    // Without its commands, the extension must still load and mask.
    for (const command of await runtime.commands().catch(() => [])) {
      api.registerCommand(`carryon:${command.name}`, {
        description: command.description,
        handler: (args, context) => runCommand(within(context), command, args),
      });
    }
  };
}
