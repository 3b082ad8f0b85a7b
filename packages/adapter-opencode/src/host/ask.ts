/** A plugin for one run of opencode, which puts carryon's question to a model with nothing of the user's beside it. */
import { ASKING, type Question } from '../conventions.ts';
import type { Hooks, PluginInput } from './api.ts';

declare const Bun: { file(path: string): { json(): Promise<Question> } };

export default async function ask({ directory }: PluginInput): Promise<Partial<Hooks>> {
  const { size, name, system, prompt, maxTokens } = await Bun.file(`${directory}/${ASKING.question}`).json();
  const { command } = ASKING;
  return {
    async config(config) {
      const model = name ?? (size === 'small' ? config.small_model : undefined);
      config.agent = { ...config.agent, [command]: { mode: 'primary', model, permission: { '*': 'deny' } } };
      // opencode runs the commands, and attaches the files, that a template names. So the question is put in later.
      config.command = { ...config.command, [command]: { template: 'A question', agent: command } };
      config.mcp = {};
    },
    async 'chat.message'(_, { parts }) {
      for (const part of parts) part.text = prompt;
    },
    async 'experimental.chat.system.transform'(_, output) {
      output.system.splice(0, Infinity, system);
    },
    async 'chat.params'(_, output) {
      // It is unset for a provider that takes no limit.
      output.maxOutputTokens &&= maxTokens;
    },
  };
}
