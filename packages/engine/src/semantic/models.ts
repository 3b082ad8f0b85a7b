export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

/** What is fetched of a model, and what is known of it. */
export interface ModelFacts {
  revision: string;
  weights: string;
  /** Each with its SHA-256, if that is known. */
  files: Record<string, string | undefined>;
  bytes?: number;
  /** See `Embedder.relatedFrom`. */
  relatedFrom?: number;
}

/** It is pinned, so that everyone's vectors can be compared, and nothing but these bytes is ever run. */
const DEFAULT: ModelFacts = {
  revision: '751bff37182d3f1213fa05d7196b954e230abad9',
  weights: 'onnx/model_quantized.onnx',
  files: {
    'tokenizer_config.json': '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
    'tokenizer.json': 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    'onnx/model_quantized.onnx': 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
  bytes: 23_684_397,
  relatedFrom: 0.3,
};

const ANY_OTHER: ModelFacts = {
  revision: 'main',
  weights: 'onnx/model.onnx',
  files: { 'tokenizer_config.json': undefined, 'tokenizer.json': undefined, 'onnx/model.onnx': undefined },
};

export const factsOf = (model: string) => (model === DEFAULT_MODEL ? DEFAULT : ANY_OTHER);
