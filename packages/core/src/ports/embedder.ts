/** Turns texts into vectors that lie close together when the texts mean much the same. */
export interface Embedder {
  /** Names whatever the vectors depend on. Vectors made under different names are never compared. */
  readonly model: string;
  /** One vector for each text, in order. It is only ever given masked text. It may reject: keywords then answer. */
  embed(texts: string[], purpose: 'query' | 'passage', signal?: AbortSignal): Promise<Float32Array[]>;
}
