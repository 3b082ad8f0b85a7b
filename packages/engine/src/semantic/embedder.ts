import { join } from 'node:path';
import type { Embedder, Env } from '@carryon/core';
import { endpointEmbedder, localEmbedder } from '@carryon/memory';
import { onnxEmbedder } from '@carryon/memory/internal';
import type { MemorySettings } from '../config/settings/memory.ts';
import type { Home } from '../system/home.ts';
import { modelDir, runtimeDir } from './folders.ts';
import { factsOf } from './models.ts';

/** Undefined if search by meaning is off. One thread suits work that goes on beside a session. */
export function embedderFor(
  { embedder, semantic }: Pick<MemorySettings, 'embedder' | 'semantic'>,
  home: Home,
  env: Env,
  threads = 1,
): Embedder | undefined {
  if (!embedder || !semantic) return undefined;
  if (embedder.type === 'local') return localEmbedder({ ...embedder, cacheDir: join(home.dataDir, 'models') });
  if (embedder.type === 'endpoint')
    return endpointEmbedder({ ...embedder, apiKey: embedder.apiKeyVariable && env[embedder.apiKeyVariable] });
  const { weights, relatedFrom } = factsOf(embedder.model);
  const folders = { runtimeDir: runtimeDir(home), modelDir: modelDir(home, embedder.model) };
  return onnxEmbedder({ relatedFrom, ...embedder, ...folders, weights, threads });
}
