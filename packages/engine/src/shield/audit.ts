import { createReadStream } from 'node:fs';
import { describeError, oneLine, type SessionFacts } from '@carryon/core';
import type { Shield } from '@carryon/shield';
import { readerFor, type TranscriptFile } from '../ingest.ts';
import type { Services } from '../services.ts';
import { linesOf, MOST_MESSAGE_BYTES } from '../system/input.ts';

export interface AuditedSecret {
  placeholder: string;
  ruleId: string;
  /** The masked text before it, which usually names it. */
  context: string;
  worktree: string;
  sessions: string[];
  files: string[];
}

/**
 * The secrets that sit unmasked in transcripts, and so have been sent to a model. It reads every field of every
 * record, not only what the archive keeps, and stores nothing.
 */
export async function auditTranscripts(services: Services, files: TranscriptFile[]) {
  const found = new Map<string, AuditedSecret>();
  const problems: string[] = [];
  for (const { path } of files.filter(({ bytes }) => bytes > 0)) {
    try {
      const session = await sessionOf(services, path);
      const place = await services.places.of(session?.cwd);
      const inspector = (await services.shields.of(place)).inspector();
      for await (const { text: line, isTooLong } of linesOf(createReadStream(path))) {
        if (isTooLong)
          problems.push(`${path} has a line of over ${MOST_MESSAGE_BYTES / 1e6} MB, which was not checked.`);
        for (const { value, placeholder, ruleId, context } of secretsIn(inspector, line)) {
          const secret = found.get(value) ?? {
            placeholder,
            ruleId,
            context: context(),
            worktree: place.worktree,
            sessions: [],
            files: [],
          };
          found.set(value, secret);
          if (session && !secret.sessions.includes(session.id)) secret.sessions.push(session.id);
          if (secret.files.at(-1) !== path) secret.files.push(path);
        }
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

/** A value that was recognised in one place may stand unrecognised before another. */
function nameOnly(context: string, values: Iterable<string>): string {
  const shown = [...values].reduce((text, value) => text.replaceAll(value, '…'), context);
  return oneLine(shown.slice(-40), 160);
}

async function sessionOf({ readers }: Services, path: string): Promise<SessionFacts | undefined> {
  for await (const { session } of (await readerFor(readers, path))?.read(path, undefined) ?? []) return session;
  return undefined;
}

function secretsIn(inspector: Shield, line: string) {
  const masked = inspector.maskJson(parsed(line));
  return masked.secrets.map((secret) => ({
    ...secret,
    context() {
      const before = JSON.stringify(masked.value).split(secret.placeholder, 1)[0] ?? '';
      return (before.split(/\\n|":"/).at(-1) ?? '').replace(/\\t/g, ' ').replaceAll('\\', '');
    },
  }));
}

/** A damaged line can hold a secret as well as a whole one can. */
function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return line;
  }
}
