import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { CarryonError, describeError, type Embedder, oneLine } from '@carryon/core';
import { type ModelOptions, modelName, prefixed } from './model.ts';

export interface OnnxOptions extends ModelOptions {
  pooling?: 'mean' | 'cls';
  /** The folder whose `node_modules` has onnxruntime-node and @huggingface/tokenizers. */
  runtimeDir: string;
  /** The folder with the tokenizer's two files. */
  modelDir: string;
  /** From `modelDir`. */
  weights: string;
  threads: number;
}

/** The parts of the two libraries that are used, typed here because they are installed only on demand. */
interface Session {
  inputNames: string[];
  outputNames: string[];
  run(inputs: Record<string, object>): Promise<Record<string, { data: Float32Array; dims: number[] }>>;
  release(): Promise<void>;
}
interface Runtime {
  InferenceSession: { create(path: string, options: object): Promise<Session> };
  Tensor: new (type: 'int64', data: BigInt64Array, dims: number[]) => object;
}
interface Tokenizers {
  Tokenizer: new (tokenizer: unknown, config: unknown) => { encode(text: string): { ids: number[] } };
}

/** Time grows with the tokens that are read, and a text's beginning says what it is about. See docs/benchmarks.md. */
const MOST_TOKENS = 128;
/** So that the rest of a long text is not split into tokens for nothing. */
const MOST_CHARACTERS = MOST_TOKENS * 8;
/** A session's engine lives for hours, and needs the model for moments. */
const IDLE_MS = 60_000;

/** An embedder that runs a sentence-transformers model in this thread. It reads only files, and never the network. */
export function onnxEmbedder(options: OnnxOptions): Embedder {
  let loaded: ReturnType<typeof load> | undefined;
  let idle: NodeJS.Timeout | undefined;
  const unload = () => {
    void loaded?.then((model) => model.release());
    loaded = undefined;
  };
  return {
    model: modelName(options, options.pooling),
    relatedFrom: options.relatedFrom,
    // A batch is padded to its longest text, and a quantised model's vector would depend on the others in it.
    textsPerCall: 1,
    async embed(texts, purpose) {
      const vectors: Float32Array[] = [];
      for (const text of prefixed(texts, purpose, options)) {
        clearTimeout(idle);
        loaded ??= load(options).catch((cause: unknown) => {
          loaded = undefined;
          throw notLoaded(options, cause);
        });
        vectors.push(await (await loaded).embed(text));
        clearTimeout(idle);
        idle = setTimeout(unload, IDLE_MS).unref();
      }
      return vectors;
    },
  };
}

function notLoaded({ model }: OnnxOptions, cause: unknown): CarryonError {
  if (['MODULE_NOT_FOUND', 'ENOENT'].includes(Object(cause).code)) {
    const text = `The model ${model}, or its runtime, is not on this machine.`;
    return new CarryonError('embedder-missing', text, 'Run `carryon semantic on`.', { cause });
  }
  const text = `The model ${model} did not load (${oneLine(describeError(cause), 200)}).`;
  const remedy = 'To download it afresh, run `carryon semantic off --purge` and then `carryon semantic on`.';
  return new CarryonError('embedder-failed', text, remedy, { cause });
}

async function load({ runtimeDir, modelDir, weights, threads, pooling }: OnnxOptions) {
  const installed = (name: string) => createRequire(join(runtimeDir, 'package.json'))(`./node_modules/${name}`);
  const { InferenceSession, Tensor }: Runtime = installed('onnxruntime-node');
  const { Tokenizer }: Tokenizers = installed('@huggingface/tokenizers/dist/tokenizers.cjs');
  const json = (name: string): unknown => JSON.parse(readFileSync(join(modelDir, name), 'utf8'));
  const tokenizer = new Tokenizer(json('tokenizer.json'), json('tokenizer_config.json'));
  const session = await InferenceSession.create(join(modelDir, weights), {
    intraOpNumThreads: threads,
    // Otherwise a thread burns a core while it waits for the others.
    extra: { session: { intra_op: { allow_spinning: '0' } } },
    // It would write to the terminal of whichever harness started this process.
    logSeverityLevel: 4,
  });
  return {
    release: () => session.release(),
    async embed(text: string): Promise<Float32Array> {
      const all = tokenizer.encode(text.slice(0, MOST_CHARACTERS)).ids;
      // The last token marks the end, and stays.
      const ids = all.length > MOST_TOKENS ? all.toSpliced(MOST_TOKENS - 1, all.length - MOST_TOKENS) : all;
      const values: Record<string, number[]> = { input_ids: ids, attention_mask: ids.map(() => 1) };
      const inputs = session.inputNames.map((name) => {
        const data = BigInt64Array.from(values[name] ?? ids.map(() => 0), BigInt);
        return [name, new Tensor('int64', data, [1, ids.length])] as const;
      });
      const output = (await session.run(Object.fromEntries(inputs)))[session.outputNames[0] ?? ''];
      const dimensions = output?.dims.at(-1);
      if (!output || !dimensions) throw new Error('The model gave no vector.');
      return pooled(pooling === 'cls' ? output.data.subarray(0, dimensions) : output.data, dimensions);
    },
  };
}

/** The mean of the tokens' vectors, at length 1. */
function pooled(tokens: Float32Array, dimensions: number): Float32Array {
  const sum = new Float32Array(dimensions);
  tokens.forEach((value, index) => {
    sum[index % dimensions] = (sum[index % dimensions] ?? 0) + value;
  });
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}
