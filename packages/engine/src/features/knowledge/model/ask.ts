import {
  byteLength,
  CarryonError,
  clip,
  type Model,
  type ModelAnswer,
  type ModelCall,
  ModelError,
  type Place,
} from '@carryon/core';
import type { Services } from '../../../services/services.ts';
import { apiModel } from './api.ts';
import type { HarnessModels } from './harness-models.ts';
import { Ledger } from './ledger.ts';

const PATIENCE_MS = 5 * 60_000;
/** Fewer than in English prose, as code and other scripts take more tokens. */
const BYTES_PER_TOKEN = 3;

export interface Question extends Pick<ModelCall, 'size' | 'system' | 'prompt' | 'maxTokens'> {
  /** For the ledger. */
  purpose: string;
}

export const estimateTokens = (text: string) => Math.ceil(byteLength(text) / BYTES_PER_TOKEN);

/** The model that the user has chosen. Unless they name another, a session's text goes only to its own harness. */
export function chooseModel({ config, env }: Services, models: HarnessModels, sessionHarness?: string): Model {
  const { provider, harness } = config.model;
  if (provider !== 'harness') return apiModel(config.model, env);
  const model = models.get(harness ?? sessionHarness ?? [...models.keys()][0] ?? '');
  if (model) return model;
  const remedy = `Set model.harness to one of ${[...models.keys()].join(', ')}.`;
  if (harness) throw new CarryonError('model-unset', `No agent is called "${harness}".`, remedy);
  throw new CarryonError(
    'model-lacking',
    `${sessionHarness} cannot be asked, and no other model has seen its sessions.`,
    remedy,
  );
}

/** The one way to a model: the question is masked, cut to the user's bound, held to the daily cap and put on record. */
export async function ask(services: Services, model: Model, place: Place, question: Question): Promise<ModelAnswer> {
  const { purpose, size, system, maxTokens } = question;
  const { inputBytes, [size]: name } = services.config.model;
  const prompt = clip(await services.archive.masked(question.prompt, place), inputBytes - byteLength(system));
  const estimate = { purpose, model: name, inputTokens: estimateTokens(system + prompt), outputTokens: maxTokens };
  const settle = await new Ledger(services).reserve(estimate);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const answer = await model.complete({ size, name, system, prompt, maxTokens, signal });
    const { inputTokens = estimate.inputTokens, outputTokens = estimateTokens(answer.text), costUsd } = answer;
    settle({ state: 'answered', model: answer.model, inputTokens, outputTokens, costUsd });
    return answer;
  } catch (error) {
    const usage = error instanceof ModelError ? error.usage : undefined;
    // A model that has not said how much it wrote, or that we gave up on, may have written all that it was allowed.
    const { inputTokens = estimate.inputTokens, outputTokens = usage || signal.aborted ? maxTokens : 0 } = usage ?? {};
    settle({ state: 'failed', model: usage?.model ?? name, inputTokens, outputTokens, costUsd: usage?.costUsd });
    throw error;
  }
}
