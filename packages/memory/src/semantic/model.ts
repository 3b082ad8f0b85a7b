export interface ModelOptions {
  model: string;
  /** Some models are trained to be told which is which, such as E5 with `query: ` and `passage: `. */
  queryPrefix?: string;
  passagePrefix?: string;
  /** See `Embedder.relatedFrom`. */
  relatedFrom?: number;
}

/** The model, and any setting that changes the vectors of passages. */
export function modelName({ model, passagePrefix }: ModelOptions, ...settings: (string | undefined)[]): string {
  const given = [passagePrefix, ...settings].filter(Boolean);
  return given.length > 0 ? `${model} ${JSON.stringify(given)}` : model;
}

export function prefixed(texts: string[], purpose: 'query' | 'passage', options: ModelOptions): string[] {
  return texts.map((text) => (options[`${purpose}Prefix`] ?? '') + text);
}
