import { join } from 'node:path';
import type { Embedder } from '@carryon/core';
import { endpointEmbedder, localEmbedder } from '@carryon/memory';
import type { MemorySettings } from '../config/settings/memory.ts';

export function embedderFor(
  { embedder }: MemorySettings,
  dataDir: string,
  env: NodeJS.ProcessEnv,
): Embedder | undefined {
  if (embedder?.type === 'local') return localEmbedder({ ...embedder, cacheDir: join(dataDir, 'models') });
  return embedder && endpointEmbedder({ ...embedder, apiKey: embedder.apiKeyVariable && env[embedder.apiKeyVariable] });
}
