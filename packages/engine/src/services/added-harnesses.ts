/** Loads other people's modules. What they give is stored for good, so it is checked first. */
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  CarryonError,
  Chunk,
  Declaration,
  describeError,
  type Harness,
  oneLine,
  type TranscriptReader,
} from '@carryon/core';
import * as z from 'zod';

const method = z.custom((value) => typeof value === 'function', 'Expected a function');

const Reader = z.object({
  harness: z.string().min(1),
  suffixes: z.array(z.string()).optional(),
  folders: method,
  pick: method.optional(),
  recognises: method,
  companions: method,
  read: method,
});

const ReaderModule = z.object({ default: Reader, declarations: z.array(Declaration).default([]) });

const HarnessModule = z.object({
  default: z.object({
    name: z.string().regex(/^[a-z][a-z0-9-]*$/, 'Expected only small letters, digits and hyphens'),
    title: z.string().min(1),
    declarations: z.array(Declaration),
    settingFiles: z.array(z.string()).optional(),
    reader: method,
    isPresent: method.optional(),
    currentSession: method.optional(),
    currentProject: method.optional(),
    launch: method.optional(),
    reopen: method.optional(),
    model: method.optional(),
    installer: method.optional(),
    hooks: method.optional(),
  }),
});

/** Loads the modules that two settings name. One that fails is a problem, and does not stop the others. */
export async function loadHarnesses(
  settings: { harnesses: string[]; readers: string[] },
  configFile: string,
  builtIn: readonly Harness[],
) {
  const added: Harness[] = [];
  const problems: CarryonError[] = [];
  for (const setting of ['harnesses', 'readers'] as const) {
    for (const given of settings[setting]) {
      const path = resolve(
        dirname(configFile),
        given.replace(/^~(?=[/\\])/, () => homedir()),
      );
      try {
        const module = await import(pathToFileURL(path).href);
        added.push(setting === 'readers' ? readerAlone(module, path) : harnessIn(module, path, [...builtIn, ...added]));
      } catch (error) {
        problems.push(unloadable(setting, path, error));
      }
    }
  }
  return { added, problems };
}

function harnessIn(module: { default: Harness }, path: string, others: Harness[]): Harness {
  HarnessModule.parse(module);
  const harness = module.default;
  const { name } = harness;
  if (others.some((other) => other.name === name)) throw new Error(`there is already a harness called "${name}"`);
  const foreign = harness.declarations.find((declaration) => declaration.harness !== name);
  if (foreign) throw new Error(`it has a declaration for "${foreign.harness}"`);
  return {
    ...harness,
    async reader(env) {
      try {
        const reader = await harness.reader(env);
        Reader.extend({ harness: z.literal(name) }).parse(reader);
        return checked(reader, path);
      } catch (error) {
        return failing(name, unloadable('harnesses', path, error));
      }
    },
  };
}

function readerAlone(module: { default: TranscriptReader }, path: string): Harness {
  const { declarations } = ReaderModule.parse(module);
  const name = module.default.harness;
  return { name, title: name, declarations, reader: async () => checked(module.default, path) };
}

function unloadable(setting: 'harnesses' | 'readers', path: string, error: unknown): CarryonError {
  const what = setting === 'readers' ? 'reader' : 'harness';
  const message = `The ${what} ${path} cannot be loaded: ${causeOf(error).replace(/\.$/, '')}.`;
  return new CarryonError(`${what}-invalid`, message, `Correct it, or take it out of the \`${setting}\` setting.`);
}

function causeOf(error: unknown): string {
  if (!(error instanceof z.ZodError)) return describeError(error);
  return oneLine(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '), 400);
}

/** It fails only where this harness's own sessions are wanted, so that those of the others are still saved. */
function failing(harness: string, problem: CarryonError): TranscriptReader {
  const fail = () => {
    throw problem;
  };
  return { harness, recognises: async () => false, folders: fail, companions: fail, read: fail };
}

function checked(reader: TranscriptReader, path: string): TranscriptReader {
  return {
    harness: reader.harness,
    suffixes: reader.suffixes,
    holdsManySessions: reader.holdsManySessions,
    folders: () => reader.folders(),
    pick: (paths) => reader.pick?.(paths) ?? [],
    recognises: (transcript) => reader.recognises(transcript),
    companions: (transcript) => reader.companions(transcript),
    isOutdated: (cursor) => reader.isOutdated?.(cursor) ?? false,
    async *read(transcript, cursor) {
      try {
        for await (const chunk of reader.read(transcript, cursor)) yield Chunk.parse(chunk);
      } catch (error) {
        if (CarryonError.is(error) && error.code === 'transcript-changed') throw error;
        // With `path`, it counts as a fault of this one transcript, and the others are still read.
        throw Object.assign(new Error(`the reader ${path} failed: ${causeOf(error)}`), { path: transcript });
      }
    },
  };
}
