/** Turns texts into vectors that lie close together when the texts mean much the same. */
export interface Embedder {
  /** Names whatever the vectors depend on. Vectors made under different names are never compared. */
  readonly model: string;
  /** The cosine from which this model's texts are usually on one subject. Without it, all the nearest count as such. */
  readonly relatedFrom?: number;
  /** How many texts it is best given at once; 32 by default. Other work gets its turn between calls. */
  readonly textsPerCall?: number;
  /** One vector for each text, in order. It is only ever given masked text. It may reject: keywords then answer. */
  embed(texts: string[], purpose: 'query' | 'passage', signal?: AbortSignal): Promise<Float32Array[]>;
}
