import { CarryonError, describeError, type Embedder, type Place } from '@carryon/core';
import { backlogOf, checkDimensions, checkModel, storedDimensions } from '@carryon/memory/internal';
import { loadLibrary } from '../library/load.ts';
import type { Services } from '../services/services.ts';
import { missingFiles } from './download.ts';
import { readMishaps } from './mishaps.ts';
import { hasRuntime } from './runtime.ts';

export interface SemanticStatus {
  isOn: boolean;
  /** The one that is configured, also while it is off. */
  model?: string;
  /** The server that is sent the texts, if the model does not run on this machine. */
  endpoint?: string;
  /** All that the archive has. Those of a kind that gets no vector, such as a tool's output, count as embedded. */
  events: number;
  /** Of those, how many are still to be embedded, and how many never will be, as their project is excluded. */
  waiting: number;
  excluded: number;
  /** The ids of those that the embedder would not take, even shortened. */
  refused: string[];
  /** How many files of notes and plans are still to be embedded. */
  notesWaiting: number;
  /** Why nothing can be found by meaning now, with what to do. */
  problem?: string;
}

const PATIENCE_MS = 10_000;

/** It tries the embedder, and so loads the model or calls the server. */
export async function semanticStatus(services: Services, place: Place): Promise<SemanticStatus> {
  const { archive, embedder, config } = services;
  const settings = config.memory.embedder;
  const { events } = await archive.store.totals();
  const endpoint = settings?.type === 'endpoint' ? new URL(settings.url).origin : undefined;
  const facts = { model: settings?.model, endpoint, events, waiting: 0, excluded: 0, refused: [], notesWaiting: 0 };
  if (!embedder) return { isOn: false, ...facts };

  const { waiting, excluded } = await backlogOf(archive);
  const isCurrent = (await archive.store.vectorModel()) === embedder.model;
  const problem = await check(services, embedder).catch((error) => archive.masked(describeError(error), place));
  return {
    isOn: true,
    ...facts,
    waiting: isCurrent ? waiting : events - excluded,
    excluded,
    refused: await refusedEvents(services, embedder),
    notesWaiting: await (await loadLibrary()).unembeddedKnowledge(services, place, embedder),
    problem,
  };
}

/** Of those on record, the ones that have not been forgotten, or embedded since. */
export async function refusedEvents({ archive: { store }, shields }: Services, { model }: Embedder): Promise<string[]> {
  const still: string[] = [];
  for (const id of readMishaps(shields.home, model).refused) {
    const [event] = await store.findEvents(id, 1);
    const range = event && { after: event.position - 1, through: event.position };
    if (range && (await store.vectors(event.sessionId, range)).length === 0) still.push(id);
  }
  return still;
}

async function check(
  { archive: { store }, config, shields: { home } }: Services,
  embedder: Embedder,
): Promise<undefined> {
  const { type, model = '' } = config.memory.embedder ?? {};
  const lacking = type === 'onnx' ? [...missingFiles(home, model), ...(hasRuntime(home) ? [] : ['the runtime'])] : [];
  if (lacking.length > 0)
    throw new CarryonError(
      'embedder-missing',
      `Missing or damaged: ${lacking.join(', ')}.`,
      'Run `carryon semantic on`.',
    );
  const [vector] = await embedder.embed(['test'], 'query', AbortSignal.timeout(PATIENCE_MS));
  checkModel(embedder.model, (await store.vectorModel()) ?? embedder.model);
  checkDimensions(embedder.model, vector?.length, await storedDimensions(store));
}
