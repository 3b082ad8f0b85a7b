import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CarryonError } from '@carryon/core';
import { exclusively } from '@carryon/memory/internal/knowledge';
import { writeSetting } from '../config/edit.ts';
import type { MemorySettings } from '../config/settings/memory.ts';
import { loadLibrary } from '../library/load.ts';
import { checkModelName, downloadModel, hubOf, missingFiles } from '../semantic/download.ts';
import { embedderFor } from '../semantic/embedder.ts';
import { embedEverything } from '../semantic/embedding.ts';
import { semanticDir } from '../semantic/folders.ts';
import { DEFAULT_MODEL, factsOf } from '../semantic/models.ts';
import { estimateRelatedFrom } from '../semantic/related.ts';
import { hasRuntime, installRuntime, RUNTIME, RUNTIME_BYTES } from '../semantic/runtime.ts';
import { type SemanticStatus, semanticStatus } from '../semantic/status.ts';
import { checkOptions } from './checks.ts';
import type { Context } from './context.ts';

export interface SemanticRequest {
  /** An ONNX model: its name on the Hugging Face Hub, or a folder. By default the configured embedder, or else ours. */
  model?: string;
}

export interface SemanticPlan {
  model: string;
  /** What is not here yet. `bytes` is absent where the size is not known beforehand. */
  downloads: { what: string; from: string; bytes?: number }[];
  /** Where those go. */
  folder: string;
}

/** The runtime's progress is only its start, with a total of 0. The model's is in bytes, and the embedding's in events. */
export type SemanticStage = 'runtime' | 'model' | 'embedding';

type EmbedderSettings = NonNullable<MemorySettings['embedder']>;

export class SemanticApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** What `on` would download. It changes nothing, and uses no network. */
  async plan(request: SemanticRequest = {}): Promise<SemanticPlan> {
    checkOptions(request, 'model');
    const { home, env } = this.context.resources;
    const { type, model } = this.#chosen(request);
    const downloads: SemanticPlan['downloads'] = [];
    if (type === 'onnx' && !hasRuntime(home))
      downloads.push({ what: Object.keys(RUNTIME).join(' and '), from: 'npm', bytes: RUNTIME_BYTES });
    if (type === 'onnx' && missingFiles(home, model).length > 0)
      downloads.push({ what: `the model ${model}`, from: new URL(hubOf(env)).host, bytes: factsOf(model).bytes });
    return { model, downloads, folder: semanticDir(home) };
  }

  /**
   * Downloads what is missing, turns search by meaning on, and embeds the archive and the notes. The settings change
   * only once the model has worked. If it is cut short, the next call goes on from there.
   */
  async on(
    request: SemanticRequest & { onProgress?(stage: SemanticStage, done: number, total: number): void } = {},
  ): Promise<SemanticStatus> {
    checkOptions(request, 'model onProgress');
    const { home, env } = this.context.resources;
    const { onProgress } = request;
    const embedder = this.#chosen(request);
    if (embedder.type === 'onnx') {
      await exclusively(join(home.dataDir, 'locks', 'semantic'), async () => {
        // First, since it is the smaller, and its name may be wrong.
        await downloadModel(home, embedder.model, env, (done, total) => onProgress?.('model', done, total));
        if (hasRuntime(home)) return;
        onProgress?.('runtime', 0, 0);
        await installRuntime(home, env);
      });
    }
    const tried = embedderFor({ embedder, semantic: true }, home, env);
    await tried?.embed(['test'], 'query');
    if (tried && embedder.type === 'onnx' && tried.relatedFrom === undefined)
      embedder.relatedFrom = await estimateRelatedFrom(tried);
    if (JSON.stringify(embedder) !== JSON.stringify(this.context.resources.config().memory.embedder))
      writeSetting(home.configFile, 'memory.embedder', JSON.stringify(embedder));
    writeSetting(home.configFile, 'memory.semantic');
    await this.context.changing(async (services) =>
      embedEverything(services, await this.context.placeIn(services), {
        onProgress: (done, total) => onProgress?.('embedding', done, total),
        warn: (text) => this.context.warn(text),
      }),
    );
    return this.status();
  }

  /** Search goes by keywords again. The downloads and this machine's vectors stay for next time, unless `purge` is set. */
  async off(options: { purge?: boolean } = {}): Promise<SemanticStatus> {
    checkOptions(options, 'purge');
    const { home } = this.context.resources;
    if (this.context.resources.config().memory.embedder) writeSetting(home.configFile, 'memory.semantic', 'false');
    if (options.purge) {
      const { services, place } = await this.context.open();
      await services.archive.store.setVectorModel('');
      await (await loadLibrary()).dropKnowledgeVectors(services, place);
      rmSync(semanticDir(home), { recursive: true, force: true });
    }
    return this.status();
  }

  /** Whether it works now, and what is not embedded and why. */
  async status(): Promise<SemanticStatus> {
    const { services, place } = await this.context.open();
    return semanticStatus(services, place);
  }

  #chosen({ model: typed }: SemanticRequest): EmbedderSettings {
    if (typed?.trim() === '') throw new CarryonError('usage', 'The model has no name.', 'Give one, or leave it out.');
    const configured = this.context.resources.config().memory.embedder;
    if (configured?.type === 'endpoint' && typed === undefined) return configured;
    const given = typed ?? configured?.model ?? DEFAULT_MODEL;
    const folder = resolve(this.context.cwd, given);
    const model = given !== DEFAULT_MODEL && existsSync(folder) ? folder : given;
    checkModelName(this.context.resources.home, model);
    // Prefixes and pooling belong to the model that they were set for.
    const kept = configured?.type !== 'endpoint' && configured?.model === given ? configured : {};
    return { ...kept, type: 'onnx', model };
  }
}
