import { createReadStream } from 'node:fs';
import { describeError, type EventOf, oneLine, type SessionFacts, type TranscriptReader } from '@carryon/core';
import { classifyPath, findPlaceholders } from '@carryon/shield';
import type { KeptSecret } from '@carryon/shield/screen';
import { readerFor, type TranscriptFile } from '../../archive/ingest.ts';
import type { ProjectShield } from '../../secrets/project-shield.ts';
import type { Services } from '../../services/services.ts';
import { linesOf, MOST_MESSAGE_BYTES } from '../../system/input.ts';

export interface AuditedSecret {
  placeholder: string;
  ruleId: string;
  /** The masked text before it, which usually names it. */
  context: string;
  worktree: string;
  sessions: string[];
  files: string[];
}

/** A secret where it was met. Few are met for the first time, so the `context` is worked out only on demand. */
type Sighting = KeptSecret & { context(): string };

/** The fields in which harnesses keep a copy of a file beside its path, and those that hold the path. */
const COPY_FIELDS = ['content', 'originalFile', 'oldText', 'newText'];
const PATH_FIELDS = ['filePath', 'file_path', 'path'];

/**
 * The secrets that sit unmasked in transcripts, and so have been sent to a model. It reads every field of every
 * record, not only what the archive keeps, screens each tool call as a live one is, and stores nothing.
 */
export async function auditTranscripts(services: Services, files: TranscriptFile[]) {
  const found = new Map<string, AuditedSecret>();
  const problems: string[] = [];
  for (const { path } of files.filter(({ bytes }) => bytes > 0)) {
    try {
      const reader = await readerFor(await services.loadReaders(), path);
      const session = await sessionOf(reader, path);
      const place = await services.places.of(session?.cwd);
      const shield = (await services.shields.of(place)).withoutKeeping();
      const sightings = new Map<string, Omit<AuditedSecret, 'worktree' | 'sessions' | 'files'>>();
      for (const source of [inRecords(shield, path, problems), inCalls(shield, reader, path)]) {
        for await (const { value, placeholder, ruleId, context } of source)
          if (!sightings.has(value)) sightings.set(value, { placeholder, ruleId, context: context() });
      }
      for (const { value } of shield.harmless()) sightings.delete(value);
      for (const [value, sighting] of sightings) {
        const secret = found.get(value) ?? { ...sighting, worktree: place.worktree, sessions: [], files: [] };
        found.set(value, secret);
        if (session && !secret.sessions.includes(session.id)) secret.sessions.push(session.id);
        secret.files.push(path);
      }
    } catch (error) {
      problems.push(`${path} cannot be read: ${describeError(error)}.`);
    }
  }
  return {
    secrets: [...found.values()].map((secret) => ({ ...secret, context: nameOnly(secret.context, found.keys()) })),
    problems,
  };
}

async function* inRecords(shield: ProjectShield, path: string, problems: string[]): AsyncGenerator<Sighting> {
  const inspector = shield.inspector();
  for await (const { text: line, isTooLong } of linesOf(createReadStream(path))) {
    if (isTooLong) problems.push(`${path} has a line of over ${MOST_MESSAGE_BYTES / 1e6} MB, which was not checked.`);
    const record = parsed(line);
    const { value, secrets } = inspector.maskJson(record);
    for (const secret of secrets) yield { ...secret, context: () => textBefore(secret.placeholder, value) };
    for (const { file, text } of copiesIn(record)) {
      if (!classifyPath(file)) continue;
      yield* hidden(shield, text, shield.maskResult({ tool: 'read', action: { type: 'read', paths: [file] } }, text));
    }
  }
}

async function* inCalls(shield: ProjectShield, reader: TranscriptReader | undefined, path: string) {
  const open = new Map<string, EventOf<'call'>>();
  for await (const { events } of reader?.read(path, undefined) ?? []) {
    for (const event of events) {
      if (event.kind === 'call') {
        const screened = shield.maskCall(event);
        open.set(event.id, screened);
        yield* hidden(shield, event, screened);
      } else if (event.kind === 'result') {
        const call = open.get(event.call) ?? { tool: event.tool ?? '' };
        open.delete(event.call);
        yield* hidden(shield, event.text, shield.maskResult({ ...call, outcome: event.outcome }, event.text));
      }
    }
  }
}

/** The files that a record holds copies of. An edit's record has the whole file, of which the model saw a part. */
function* copiesIn(record: unknown): Generator<{ file: string; text: string }> {
  const objects = [record];
  for (const value of objects) {
    if (typeof value !== 'object' || value === null) continue;
    const fields = new Map(Object.entries(value));
    const strings = (names: string[]) =>
      names.map((name) => fields.get(name)).filter((each) => typeof each === 'string');
    for (const file of strings(PATH_FIELDS)) for (const text of strings(COPY_FIELDS)) yield { file, text };
    for (const item of fields.values()) objects.push(item);
  }
}

/** What `shield` has hidden in `raw` to make `masked`. A placeholder that was there before hides nothing here. */
function hidden(shield: ProjectShield, raw: unknown, masked: unknown): Sighting[] {
  if (masked === raw) return [];
  const before = JSON.stringify(raw);
  const added = new Set(findPlaceholders(JSON.stringify(masked)).filter((each) => !before.includes(each)));
  return shield.keeper
    .list()
    .filter(({ placeholder }) => added.has(placeholder))
    .map((secret) => ({ ...secret, context: () => textBefore(secret.placeholder, masked) }));
}

/** The start of the line that `placeholder` first stands on, in a JSON value. */
function textBefore(placeholder: string, masked: unknown): string {
  const before = JSON.stringify(masked).split(placeholder, 1)[0] ?? '';
  return (before.split(/\\n|":"|^"/).at(-1) ?? '').replace(/\\t/g, ' ').replaceAll('\\', '');
}

/** A value that was recognised in one place may stand unrecognised before another. */
function nameOnly(context: string, values: Iterable<string>): string {
  const shown = [...values].reduce((text, value) => text.replaceAll(value, '…'), context);
  return oneLine(shown.slice(-40), 160);
}

async function sessionOf(reader: TranscriptReader | undefined, path: string): Promise<SessionFacts | undefined> {
  for await (const { session } of reader?.read(path, undefined) ?? []) return session;
  return undefined;
}

/** A damaged line can hold a secret as well as a whole one can. */
function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return line;
  }
}
