import { type JsonlFile, jsonlSource, type Translator } from '@carryon/adapter-kit/node';
import type { Event, TranscriptReader } from '@carryon/core';
import { sessionFolders } from '../folders.ts';
import { type Entry, isKnown, parseEntry } from './entries.ts';
import { idInName, isAdvisor, mainFile, subagentFiles, subagentOf, withSpilledOutput } from './folder.ts';
import { type Position, Tree } from './tree.ts';

interface State {
  position: Position;
  /** Entries up to this time were read in pi's first format. omp gives them ids when it opens such a file. */
  readWithoutIds?: string;
}

/** Reads the sessions of omp, and of pi, which it grew from. */
export function ompReader(env: NodeJS.ProcessEnv = process.env): TranscriptReader {
  const reader = jsonlSource({
    harness: 'omp',
    edition: 2,
    folders: () => sessionFolders(env),
    companions: subagentFiles,
    groupOf: mainFile,
    owns,
    parse: parseEntry,
    translator,
  });
  return {
    ...reader,
    // Entries that were read before omp gave them ids would come again under those, so such a file is left as it is.
    isOutdated: (cursor) =>
      (cursor as State | undefined)?.readWithoutIds === undefined && reader.isOutdated?.(cursor) === true,
  };
}

/** Other tools' logs have sessions and messages too, but not with these fields. */
function owns(line: string): boolean {
  const entry = parseEntry(line);
  const isOwn = entry?.type === 'session' ? entry.id && entry.cwd !== undefined : entry?.type === 'message';
  return Boolean(isOwn && entry?.timestamp);
}

async function translator(file: JsonlFile<State>): Promise<Translator<Entry, State> | undefined> {
  const { path, resumed, replaced } = file;
  if (isAdvisor(path)) return undefined;
  let tree = resumed ? new Tree(resumed.position) : await treeSoFar(file);
  let isWhole = !resumed;
  let readWithoutIds = (resumed ?? replaced)?.readWithoutIds;
  return {
    session: () => ({ id: tree.session, cwd: tree.position.cwd }),
    state: () => ({ position: tree.position, readWithoutIds }),
    async changesSession(entry) {
      // The state holds only the leaf, so going back to an earlier entry costs one pass over the file.
      if (!isWhole && !tree.canPlace(entry)) [tree, isWhole] = [await treeSoFar(file), true];
      return tree.changesSession(entry);
    },
    async translate(entry, line) {
      const added = tree.add(entry, line);
      const { at } = tree.position;
      if (!entry.id && added.length > 0 && at > (readWithoutIds ?? '')) readWithoutIds = at;
      const events: Event[] = [];
      if (!entry.id || at > (replaced?.readWithoutIds ?? ''))
        for (const event of added) events.push(await withSpilledOutput(event, path));
      return { events, isUnknown: !isKnown(entry) && at > (replaced?.position.at ?? '') };
    },
  };
}

async function treeSoFar({ path, modifiedAt: at, earlierLines }: JsonlFile<State>): Promise<Tree> {
  const tree = new Tree({ ompId: idInName(path), agent: await subagentOf(path), at, leaf: { last: null }, calls: [] });
  for await (const line of earlierLines()) {
    const entry = parseEntry(line);
    if (entry) tree.add(entry, line);
  }
  return tree;
}
