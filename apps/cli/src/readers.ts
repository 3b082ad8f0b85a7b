import type { TranscriptReader } from '@carryon/core';
import { type Config, findHome, loadReaders } from '@carryon/engine/internal';
import { HARNESSES } from './harnesses.ts';

export const addedReaders = ({ readers }: Config) => loadReaders(readers, findHome(process.env).configFile);

/** The user's come first, so that one of ours does not claim a format that only resembles its own. */
export async function allReaders(config: Config): Promise<TranscriptReader[]> {
  return [...(await addedReaders(config)).added, ...HARNESSES].map(({ reader }) => reader);
}
