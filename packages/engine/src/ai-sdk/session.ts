import { randomUUID } from 'node:crypto';
import type { LanguageModel, ToolSet } from 'ai';
import type { Carryon } from '../api/carryon.ts';
import { misuse } from '../api/checks.ts';
import { Channel, type ChannelOptions, OWN_PREFIX } from './channel.ts';
import { Conversation } from './conversation.ts';
import { guardedModel } from './model.ts';
import { HARNESS, Recorder } from './recorder.ts';
import { guardedTools, searchTools } from './tools.ts';

export interface SessionOptions extends ChannelOptions {
  /** Your own id for the conversation. A session that is stored under it goes on. By default it is a new one. */
  id?: string;
  /** Gives the model `carryon_search`, `carryon_show` and the other tools that look into past sessions. */
  searchTools?: boolean;
}

/** One conversation of an agent that is built on the AI SDK. */
export interface AgentSession {
  readonly id: string;
  /** The model and the tools to give `generateText`, `streamText` or an agent, in place of your own. */
  wrap<Tools extends ToolSet = Record<never, never>>(agent: {
    model: LanguageModel;
    tools?: Tools;
  }): { model: LanguageModel; tools: Tools };
  /** Records what is left, and hands the work to the next session in this folder. */
  end(): Promise<void>;
}

/** Starts a session in `carryon`'s folder, with the baton of the last one there. */
export async function startSession(carryon: Carryon, options: SessionOptions = {}): Promise<AgentSession> {
  const { id = randomUUID() } = options;
  if (carryon.isDisabled)
    return {
      id,
      wrap: <Tools>({ model, tools = {} as Tools }: { model: LanguageModel; tools?: Tools }) => ({ model, tools }),
      end: async () => {},
    };

  const howToFetch = options.searchTools ? `${OWN_PREFIX}show ID` : '';
  const effects = ['inject', 'notify', 'rewrite', 'deny', 'ask', 'answer'];
  const engine = carryon.connect({ harness: HARNESS, mode: 'middleware', pid: process.pid, effects, howToFetch });
  const channel = new Channel(engine, { id, transcript: '', cwd: carryon.cwd, attended: true }, options);
  const recorder = new Recorder(carryon, channel);
  const batons = await recorder.resume();
  const opening = await channel.start(batons ? 'resume' : 'new');
  const conversation = new Conversation(channel, recorder, [...(batons ?? []), ...opening]);
  const own = options.searchTools ? await searchTools(carryon, channel) : {};

  return {
    id,
    wrap<Tools extends ToolSet>({ model, tools }: { model: LanguageModel; tools?: Tools }) {
      if (!model) throw misuse('There is no model to wrap.', 'Give it as in `wrap({ model, tools })`.');
      return {
        model: guardedModel(model, conversation),
        tools: guardedTools({ ...own, ...tools } as Tools, channel, conversation),
      };
    },
    async end() {
      await conversation.abandon();
      await recorder.handOff();
      await channel.end();
    },
  };
}
