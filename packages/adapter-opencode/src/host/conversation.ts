import { MaskedOnce } from '@carryon/adapter-kit/host';
import { type ContextReport, type Effect, type HostEvent, type HostSession, textsOf } from '@carryon/core/client';
import { databaseFile } from '../conventions.ts';
import type { Config, MessageInfo, Model } from './api.ts';
import { Calls } from './calls.ts';
import type { Instance } from './instance.ts';

export type Ending = Pick<Extract<HostEvent, { type: 'turn-end' }>, 'outcome' | 'error'>;

const MOST_OUTPUT_TOKENS = 32_000;
const USUAL_RESERVE = 20_000;

/** What the plugin knows of one of opencode's sessions between hooks. */
export class Conversation {
  /** Text for the model, to go with the next prompt or tool result. */
  pending: string[] = [];
  /** What the session's first prompt was given, such as a baton, and the id of that message. */
  opening: { messageID: string; text: string } | undefined;
  /** The `/carryon:` command in the next message has been run already. */
  hasRunCommand = false;
  /** What was decided as the last turn ended, until the next one begins. */
  afterTurn: Effect[] | undefined;
  /** opencode is at work on a turn, a `!` line or a compaction. */
  isBusy = false;
  /** The prompt of a relay that waits for that to end. */
  dueRelay: string | undefined;
  /** Set from a prompt to the end of its turn: how that has gone so far. */
  turn: Ending | undefined;
  /** The next text that the model writes is a compaction's summary. */
  isCompacting = false;
  /** The agent and model that the user last chose, which a turn that carryon starts must keep. */
  choice: Pick<MessageInfo, 'agent' | 'model'> = {};
  model: Model | undefined;
  tokens: number | undefined;
  /** Ids of the permissions that opencode is asking for. */
  readonly questions = new Set<string>();
  readonly calls = new Calls();
  readonly history = new MaskedOnce();
  readonly systemPrompt = new MaskedOnce();
  readonly toolDescriptions = new MaskedOnce();

  constructor(
    readonly instance: Instance,
    readonly id: string,
    readonly createdAt: number,
    /** Set in a subagent. */
    readonly parent: Conversation | undefined,
  ) {}

  /** The session that events belong to. */
  get session(): HostSession {
    const { cwd, runtime } = this.instance;
    const own = { id: this.id, transcript: databaseFile(runtime.env), cwd, attended: !runtime.isHeadless };
    return this.parent?.session ?? own;
  }

  /** opencode's own figures for the main context. */
  get context(): ContextReport | undefined {
    const { parent, model, tokens } = this;
    if (parent || !model?.limit.context) return undefined;
    const threshold = compactionThreshold(model, this.instance.config);
    return { tokens, window: model.limit.context, threshold, model: model.id };
  }

  /** Keeps what `effects` add for the model, for when that can next be given. */
  keepInjected(effects: Effect[]): void {
    this.pending.push(...textsOf(effects, 'inject'));
  }

  /** A summary's tokens are those of the context that it replaces. */
  measure({ tokens, summary }: MessageInfo): void {
    if (!tokens || summary === true) return;
    this.tokens = tokens.total || tokens.input + tokens.output + tokens.cache.read + tokens.cache.write || this.tokens;
  }
}

function compactionThreshold({ limit }: Model, { compaction }: Config): number {
  if (compaction?.auto === false) return limit.context;
  const output = Math.min(limit.output, MOST_OUTPUT_TOKENS) || MOST_OUTPUT_TOKENS;
  return limit.input ? limit.input - (compaction?.reserved ?? Math.min(USUAL_RESERVE, output)) : limit.context - output;
}
