import { CarryonError, describeError, type Embedder } from '@carryon/core';
import { type ModelOptions, modelName, prefixed } from './model.ts';

export interface LocalOptions extends ModelOptions {
  /** How the model's card says to make one vector of a text's tokens; `mean` by default. */
  pooling?: 'mean' | 'cls';
  /** Where a model from the Hugging Face Hub is kept. */
  cacheDir?: string;
}

/** The part of the library that is used, typed here because it is an optional peer. */
type Extractor = (
  texts: string[],
  options: { pooling: string; normalize: boolean },
) => Promise<{ tolist(): number[][] }>;
interface Transformers {
  pipeline(
    task: 'feature-extraction',
    model: string,
    options: { dtype: 'fp32'; cache_dir?: string },
  ): Promise<Extractor>;
}

const LIBRARY = '@huggingface/transformers';

/** An embedder that runs an ONNX model in this process. `model` is a folder, or a name on the Hugging Face Hub. */
export function localEmbedder(options: LocalOptions): Embedder {
  let loading: Promise<Extractor> | undefined;
  return {
    model: modelName(options, options.pooling),
    relatedFrom: options.relatedFrom,
    async embed(texts, purpose) {
      loading ??= load(options).catch((error: unknown) => {
        loading = undefined;
        throw error;
      });
      const extract = await loading;
      const output = await extract(prefixed(texts, purpose, options), {
        pooling: options.pooling ?? 'mean',
        normalize: true,
      });
      return output.tolist().map((vector) => Float32Array.from(vector));
    },
  };
}

async function load({ model, cacheDir }: LocalOptions): Promise<Extractor> {
  const { pipeline }: Transformers = await import(LIBRARY).catch((cause: unknown) => {
    const remedy = `Run \`carryon semantic on\`, which needs no such library. In a program of your own: npm install ${LIBRARY}`;
    throw new CarryonError('embedder-missing', `A local model needs ${LIBRARY}, which did not load.`, remedy, {
      cause,
    });
  });
  return pipeline('feature-extraction', model, { dtype: 'fp32', cache_dir: cacheDir }).catch((cause: unknown) => {
    const remedy = 'Give a folder with onnx/model.onnx and its tokenizer, or the name of such a model on the Hub.';
    throw new CarryonError('embedder-failed', `The model ${model} did not load (${describeError(cause)}).`, remedy, {
      cause,
    });
  });
}
