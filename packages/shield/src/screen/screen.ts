import { mapValues } from '../json.ts';
import { cautiousAction, guessAction } from './actions.ts';
import { type Admission, admit, type Consent } from './admit.ts';
import { screenCall } from './calls.ts';
import { Masker } from './masker.ts';
import { maskRecordedCall } from './recorded.ts';
import { isTextField, maskResult, type ResultContext } from './results.ts';
import { asSecretFile } from './sources.ts';
import type { Files, Keeper, ScreenEvent, ScreenPolicy, ToolCall, Verdict } from './types.ts';

/** For the agent, the first time that it meets a placeholder. */
export const PLACEHOLDER_NOTE =
  'carryon hides secrets behind placeholders of the form {{KIND_hash}}. The real values are intact on disk. ' +
  'Copy a placeholder exactly into a file edit or write, and the real value is written, escaped as its place needs. ' +
  "In a command it needs the user's consent, so prefer the variable or file that holds the secret. " +
  'Do not try to reveal one.';

const MOST_REMEMBERED = 32;

const SCREENED = new Set(['content', 'typing', 'prompt', 'command', 'mention', 'tool-call', 'tool-result']);

/** Whether an event is one for {@link Screen.judge}. */
export function isScreened<Event extends { type: string }>(
  event: Event,
): event is Extract<Event, { type: ScreenEvent['type'] }> {
  return SCREENED.has(event.type);
}

const rewritten = (before: unknown, after: unknown): Verdict[] =>
  after === before ? [] : [{ type: 'rewrite', value: after }];

/** Stands between an agent's harness and its model: masks what goes to the model, and restores what goes to tools. */
export class Screen {
  /** @internal */
  readonly masker: Masker;
  /** Files with secrets, as they were last read, so that they can be written back as they were with no disk to ask. */
  readonly #lastRead = new Map<string, string>();

  constructor(
    private readonly policy: ScreenPolicy,
    keeper: Keeper,
    private readonly files?: Files,
  ) {
    this.masker = new Masker(policy, keeper);
  }

  /** Anything on its way to the model, as the model may see it. `source` tells the user where a secret was found. */
  mask<T>(value: T, source = 'content'): T {
    return this.masker.sync().mask(value, source).value;
  }

  /** The input to run a tool with, or why it must not run. Only `consent` or a grant lets a secret into a command. */
  admit<Input>(call: ToolCall & { readonly input: Input }, consent?: Consent): Promise<Admission<Input>> {
    return admit(call.input, this.call(call), consent);
  }

  /** What a tool returned or threw, as the model may see it. */
  maskResult<T>(call: ToolCall, value: T): T {
    const action = call.action ?? cautiousAction(call);
    return this.#maskResult({ ...call, action }, value);
  }

  /**
   * Hands an event of carryon's protocol to the method that concerns it. An adapter knows its harness's tools, so one
   * that has no action, and plainly is no file tool or shell, keeps its placeholders.
   */
  judge(event: ScreenEvent): Verdict[] {
    switch (event.type) {
      case 'content':
        return event.from ? this.result(event.from, event.value) : this.content(event.value, event.source);
      case 'typing':
      case 'prompt':
        return this.prompt(event.text, { canRewrite: event.type === 'typing' });
      case 'command':
        return this.prompt(event.args, { canRewrite: false });
      case 'mention':
        return this.mention(event.path);
      case 'tool-call':
        return this.#call({ ...event, action: event.action ?? guessAction(event) });
      case 'tool-result':
        return rewritten(
          event.value,
          this.#maskResult({ ...event, action: event.action ?? guessAction(event) }, event.value),
        );
    }
  }

  /** Any JSON value on its way to the model. `source` is kept with each secret, for the user to see where it was. */
  content(value: unknown, source: string): Verdict[] {
    return rewritten(value, this.mask(value, source));
  }

  /** A typed prompt. One that holds a secret is refused if the policy says so, or if it is too late to change it. */
  prompt(text: string, { canRewrite }: { canRewrite: boolean }): Verdict[] {
    const { value, secrets } = this.masker.sync().mask(text, 'prompt');
    if (value === text) return [];
    const found =
      [...new Set(secrets.map(({ placeholder }) => placeholder))].slice(0, 5).join(', ') || 'text past the size limit';
    if (canRewrite && this.policy.prompts !== 'block') {
      return [
        { type: 'rewrite', value },
        { type: 'notify', text: `Your prompt held a secret. The model sees ${found} in its place.` },
      ];
    }
    const own = this.policy.remedies?.allow;
    const remedy =
      own === undefined
        ? 'Put that placeholder in its place, or, if it is no secret, run `carryon shield allow` with it.'
        : `Put that placeholder in its place. ${own}`.trim();
    return [{ type: 'deny', reason: `carryon: this prompt was not sent, as it holds a secret: ${found}. ${remedy}` }];
  }

  /** A file that is about to be attached to a prompt as it is, where it could not be shown as a secret file is. */
  mention(path: string): Verdict[] {
    const reason = `carryon: ${path} is a secret file, so it was not attached. Read it with a tool to see it with its values masked.`;
    return asSecretFile(path, this.files) ? [{ type: 'deny', reason }] : [];
  }

  /** The verdicts on a call, for a harness that carries them out itself. {@link admit} does that for you. */
  call(call: ToolCall): Verdict[] {
    return this.#call({ ...call, action: call.action ?? cautiousAction(call) });
  }

  result(call: ToolCall, value: unknown): Verdict[] {
    return rewritten(value, this.maskResult(call, value));
  }

  #call(call: ToolCall): Verdict[] {
    const { policy, masker, files } = this;
    return screenCall(call, {
      policy,
      masker,
      files,
      textOf: (path) => files?.read?.(path) ?? this.#lastRead.get(path),
    });
  }

  #maskResult<T>(call: ToolCall, value: T): T {
    const masked = maskResult(call, value, this.#context(!this.policy.key));
    if (masked !== value && call.action?.type === 'read') this.#remember(call.action.paths, value);
    return masked as T;
  }

  /**
   * Gives a batch of a transcript's calls and results as they may be stored. It fits the `screenFor` of an archive. What
   * other processes have learned is taken in once, here.
   */
  forRecorded() {
    const context = this.#context(false);
    return {
      call: <Call extends ToolCall>(call: Call): Call => maskRecordedCall(call, context),
      result: <T>(call: ToolCall, value: T): T => maskResult(call, value, context) as T,
    };
  }

  #context(withholdsFiles: boolean): ResultContext {
    return { masker: this.masker.sync(), files: this.files, withholdsFiles };
  }

  #remember([path]: readonly string[], value: unknown): void {
    const texts: string[] = [];
    mapValues(value, (text, name) => {
      if (isTextField(name)) texts.push(text);
      return text;
    });
    if (this.#lastRead.size >= MOST_REMEMBERED) this.#lastRead.clear();
    if (path) this.#lastRead.set(path, texts.join('\n'));
  }
}
