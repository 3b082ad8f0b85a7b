import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CarryonError, Chunk, Declaration, describeError, oneLine, type TranscriptReader } from '@carryon/core';
import * as z from 'zod';

const method = <Name extends keyof TranscriptReader>() =>
  z.custom<TranscriptReader[Name]>((value) => typeof value === 'function', 'Expected a function');

const ReaderModule = z.object({
  default: z.object({
    harness: z.string().min(1),
    suffixes: z.array(z.string()).optional(),
    folders: method<'folders'>(),
    recognises: method<'recognises'>(),
    companions: method<'companions'>(),
    read: method<'read'>(),
  }),
  declarations: z.array(Declaration).default([]),
});

/** A harness that carryon knows from the user's config alone. */
interface AddedReader {
  reader: TranscriptReader;
  declarations: Declaration[];
}

/** Loads the modules that the `readers` setting names. One that fails is a problem, and does not stop the others. */
export async function loadReaders(paths: readonly string[], configFile: string) {
  const added: AddedReader[] = [];
  const problems: CarryonError[] = [];
  for (const given of paths) {
    const path = resolve(
      dirname(configFile),
      given.replace(/^~(?=[/\\])/, () => homedir()),
    );
    try {
      const module = await import(pathToFileURL(path).href);
      const { declarations } = ReaderModule.parse(module);
      added.push({ reader: checked(module.default, path), declarations });
    } catch (error) {
      const message = `The reader ${path} cannot be loaded: ${causeOf(error)}.`;
      problems.push(
        new CarryonError('reader-invalid', message, 'Correct it, or take it out of the `readers` setting.'),
      );
    }
  }
  return { added, problems };
}

function causeOf(error: unknown): string {
  if (!(error instanceof z.ZodError)) return describeError(error);
  return oneLine(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '), 400);
}

/** What a reader gives is stored for good, so another's is checked first. */
function checked(reader: TranscriptReader, path: string): TranscriptReader {
  return {
    harness: reader.harness,
    suffixes: reader.suffixes,
    folders: () => reader.folders(),
    recognises: (transcript) => reader.recognises(transcript),
    companions: (transcript) => reader.companions(transcript),
    async *read(transcript, cursor) {
      try {
        for await (const chunk of reader.read(transcript, cursor)) yield Chunk.parse(chunk);
      } catch (error) {
        // With `path`, it counts as a fault of this one transcript, and the others are still read.
        throw Object.assign(new Error(`the reader ${path} failed: ${causeOf(error)}`), { path: transcript });
      }
    },
  };
}
