import { CarryonError } from '../error.ts';

export interface ModelCall {
  /** `small` sorts and picks, and `large` writes. */
  size: 'small' | 'large';
  /** The model that the user has chosen for that size, if any. */
  name?: string;
  system: string;
  prompt: string;
  maxTokens: number;
  signal: AbortSignal;
}

export interface ModelAnswer {
  text: string;
  /** The one that answered. */
  model: string;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** What a call has used up. */
export type ModelUsage = Omit<ModelAnswer, 'text'>;

/** A call that gave no answer to use. One that was cut short or refused has been paid for all the same. */
export class ModelError extends CarryonError {
  constructor(
    message: string,
    remedy: string,
    readonly usage?: ModelUsage,
  ) {
    super('model-failed', message, remedy);
  }
}

/**
 * One question to a language model. It is only ever given masked text, and must add nothing of the user's to it: no
 * tools, no project files, no memory. The call must leave no transcript, and start none of carryon's hooks. It rejects
 * if the answer is missing or was cut short, with a {@link ModelError} if it knows what that cost.
 */
export interface Model {
  complete(call: ModelCall): Promise<ModelAnswer>;
}
