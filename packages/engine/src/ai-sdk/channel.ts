import { resolve } from 'node:path';
import { type Action, CarryonError, type Effect, type HostEvent, type HostSession, type Outcome } from '@carryon/core';
import { effectOf, rewritten, textsOf } from '@carryon/core/client';
import { type Admission, admit, cautiousAction, guessAction } from '@carryon/shield/screen';
import type { Attachment } from '../api/carryon.ts';
import type { Call } from './types.ts';

export interface ChannelOptions {
  /**
   * Asked before a secret goes into a command, into code, or to any tool but one that writes a file. Without it, such a
   * call is refused. The call has placeholders, so it is safe to show.
   */
  consent?(question: string, call: { tool: string; input: unknown }): boolean | Promise<boolean>;
  /** What a call reads, edits or runs. Where this gives nothing, names such as `readFile`, `write_file` and `bash` tell. */
  actionOf?(call: { tool: string; input: unknown }): Action | undefined;
  /** Gets each line that is for the user and not for the model. By default they go to standard error. */
  onNotice?(text: string): void;
}

/** A value as the model may see it, and what the model is to be told beside it. */
export interface Screened<Value> {
  value: Value;
  notes: string[];
}

/** How the names of carryon's own tools begin. The shield lets them have placeholders as they are. */
export const OWN_PREFIX = 'carryon_';
const OWN_ACTION: Action = { type: 'mcp', server: 'carryon' };

/** Refusals and questions may end with a command that this user does not have. */
const withoutCommand = (reason: string) => reason.replace(/(?<=\.) [^.`]*`carryon [^`]*`[^.]*\.$/, '');

/** One session's events, as the engine hears of them. */
export class Channel {
  constructor(
    private readonly engine: Attachment,
    readonly session: HostSession,
    private readonly options: ChannelOptions,
  ) {}

  tell(text: string): void {
    const { onNotice = () => console.warn(`carryon: ${text}`) } = this.options;
    onNotice(text);
  }

  /** For the archive, which is told only what is certain. */
  actionOf({ tool, input }: Call): Action | undefined {
    return this.#absolute(this.options.actionOf?.({ tool, input }) ?? guessAction({ tool, input }));
  }

  /** Gives what the model is to be told before anything else. */
  async start(source: 'new' | 'resume'): Promise<string[]> {
    return textsOf(await this.#dispatch({ type: 'start', session: this.session, source }), 'inject');
  }

  /** Gives what is recalled for a new prompt. It throws if the user's settings block the prompt. */
  async prompt(typed: string): Promise<Screened<string>> {
    const typing = await this.#dispatch({ type: 'typing', text: typed });
    const denial = effectOf(typing, 'deny');
    if (denial) throw new CarryonError('prompt-blocked', denial.reason, 'Take the secret out of the prompt.');
    const text = rewritten(typed, typing);
    const effects = await this.#dispatch({ type: 'prompt', session: this.session, text });
    return { value: text, notes: textsOf(effects, 'inject') };
  }

  async mask<Value>(value: Value): Promise<Value> {
    return rewritten(value, await this.#dispatch({ type: 'content', source: 'a message', value }));
  }

  async admit(call: Call): Promise<Admission<unknown>> {
    const { tool, input } = call;
    const effects = await this.#dispatch({ type: 'tool-call', ...this.#use(call) });
    return admit(input, effects, (question) => this.options.consent?.(question, { tool, input }) ?? false);
  }

  async result<Value>(call: Call, outcome: Outcome, value: Value): Promise<Screened<Value>> {
    const effects = await this.#dispatch({ type: 'tool-result', ...this.#use(call), outcome, value });
    return { value: rewritten(value, effects), notes: textsOf(effects, 'inject') };
  }

  /** Runs one of carryon's own tools. It throws what the model should be told of a mistake. */
  async runTool(name: string, input: unknown): Promise<string> {
    const answer = effectOf(await this.#dispatch({ type: 'run-tool', session: this.session, name, input }), 'answer');
    if (!answer || answer.isError) throw new Error(withoutCommand(answer?.text ?? 'Past sessions cannot be read.'));
    return answer.text;
  }

  async endTurn(): Promise<void> {
    await this.#dispatch({ type: 'turn-end', session: this.session });
  }

  async end(): Promise<void> {
    await this.#dispatch({ type: 'end', session: this.session, reason: 'exit' });
  }

  #use(call: Call) {
    const own = call.tool.startsWith(OWN_PREFIX) ? OWN_ACTION : undefined;
    const action = own ?? this.actionOf(call) ?? this.#absolute(cautiousAction(call));
    return { session: this.session, tool: call.tool, input: call.input, call: call.id, action };
  }

  #absolute(action: Action | ReturnType<typeof guessAction>): Action | undefined {
    if (action && 'paths' in action)
      return { type: action.type, paths: action.paths.map((path) => resolve(this.session.cwd, path)) };
    return action;
  }

  async #dispatch(event: HostEvent): Promise<Effect[]> {
    const effects = await this.engine.dispatch(event);
    for (const notice of textsOf(effects, 'notify')) this.tell(notice);
    return effects.map((effect) =>
      'reason' in effect ? { ...effect, reason: withoutCommand(effect.reason) } : effect,
    );
  }
}
