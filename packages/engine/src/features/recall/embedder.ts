import { join } from 'node:path';
import type { Embedder } from '@carryon/core';
import { embedArchive, endpointEmbedder, localEmbedder } from '@carryon/memory';
import type { MemorySettings } from '../../config/settings/memory.ts';
import type { Services } from '../../services/services.ts';

export function embedderFor(
  { embedder }: MemorySettings,
  dataDir: string,
  env: NodeJS.ProcessEnv,
): Embedder | undefined {
  if (embedder?.type === 'local') return localEmbedder({ ...embedder, cacheDir: join(dataDir, 'models') });
  return embedder && endpointEmbedder({ ...embedder, apiKey: embedder.apiKeyVariable && env[embedder.apiKeyVariable] });
}

const embedding = new WeakSet<Services>();

/**
 * Starts to embed what is new, for a process that will go on living. A failure is left to the next search to report,
 * and a change of model to `carryon reindex`: two engines with different settings would undo each other's work.
 */
export async function embedInBackground(services: Services): Promise<void> {
  const { archive, embedder } = services;
  if (!embedder || embedding.has(services)) return;
  embedding.add(services);
  try {
    if (((await archive.store.vectorModel()) ?? embedder.model) === embedder.model)
      await embedArchive(archive, embedder);
  } catch {
  } finally {
    embedding.delete(services);
  }
}
