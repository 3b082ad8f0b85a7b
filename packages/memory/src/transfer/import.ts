import { CarryonError, type Event, inherit, oneLine } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { needScreening } from '../privacy/screen.ts';
import { foldSession } from '../session-state.ts';
import { ExportLine, FORMAT_VERSION } from './format.ts';

/** Characters of JSON to store at a time. */
const BATCH_LENGTH = 2_000_000;

type Lines = AsyncIterable<string> | Iterable<string>;
type SessionFacts = Extract<ExportLine, { type: 'session' }>['session'];

export interface Imported {
  /** Those that gained events. */
  sessions: number;
  events: number;
  /** Sessions left out because they were forgotten, or their project is excluded. */
  refused: number;
}

/**
 * Takes in the lines of an export, masked as any other text is. A second run adds nothing, so after an error, which
 * names its line, the file can be mended and imported again.
 */
export async function importArchive(archive: Archive, lines: Lines): Promise<Imported> {
  const grown = new Set<string>();
  const refused = new Set<string>();
  /** The sessions whose handoffs and batons may quote what the screen hides. */
  const unscreened = new Set<string>();
  let events = 0;
  for await (const { session, item } of itemsIn(lines)) {
    if (Array.isArray(item)) {
      const added = await archive.add(session, item);
      if (added === 'refused') refused.add(session.id);
      else if (added > 0) {
        events += added;
        grown.add(session.id);
      }
      if (added !== 'refused' && (await needScreening(archive.store, item, await archive.maskingOf(session))))
        unscreened.add(session.id);
    } else if (!refused.has(session.id)) await addRecord(archive, session, item, unscreened);
  }
  return { sessions: grown.size, events, refused: refused.size };
}

type RecordLine = Extract<ExportLine, { type: 'handoff' | 'receipt' }>;

/** What the store has already stays: it is at least as recent as an export. */
async function addRecord(archive: Archive, session: SessionFacts, line: RecordLine, unscreened: Set<string>) {
  const { store } = archive;
  if (line.type === 'receipt') {
    const { from, to, deliveredAt } = line.receipt;
    const isKnown = (await store.receipts({ from, to })).some((other) => other.deliveredAt === deliveredAt);
    // A baton quotes the session that it came from, which may have been forgotten.
    if (isKnown || !(await store.session(from))) return;
    await archive.addReceipt(unscreened.has(from) ? { ...line.receipt, text: '' } : line.receipt, session);
  } else if (!(await store.handoff(session.id))) {
    const { predecessor } = line.handoff;
    // What it inherited from a session that is not here may be what the user has had forgotten.
    const isOrphan = predecessor !== undefined && !(await store.session(predecessor));
    if (unscreened.has(predecessor ?? '')) unscreened.add(session.id);
    const before = predecessor === undefined ? undefined : await store.handoff(predecessor);
    const inherited = before && inherit(before.state);
    const folded = isOrphan || unscreened.has(session.id) ? await foldSession(store, session.id, { inherited }) : {};
    const own = { ...folded, ...(isOrphan && { predecessor: undefined }) };
    await archive.updateHandoff(session.id, session, (present) => present ?? { ...line.handoff, ...own });
  }
}

/** Each session's events in batches, and its other records. */
async function* itemsIn(lines: Lines): AsyncGenerator<{ session: SessionFacts; item: Event[] | RecordLine }> {
  let session: SessionFacts | undefined;
  let last: ExportLine['type'] | undefined;
  let number = 0;
  let length = 0;
  const events: Event[] = [];
  for await (const text of lines) {
    number++;
    if (!text.trim()) continue;
    const line = parse(text.trim(), number, last === undefined);
    last = line.type;
    if (session && events.length > 0 && (line.type !== 'event' || length > BATCH_LENGTH)) {
      yield { session, item: events.splice(0) };
      length = 0;
    }
    if (line.type === 'session') session = line.session;
    else if (line.type === 'carryon-export' || line.type === 'end') session = undefined;
    else if (!session) throw invalid(`Line ${number} belongs to no session.`);
    else if (line.type !== 'event') yield { session, item: line };
    else {
      events.push(line.event);
      length += text.length;
    }
  }
  if (session && events.length > 0) yield { session, item: events };
  if (last !== 'end')
    throw invalid(
      last
        ? `The export is cut short after line ${number}. The lines up to there were imported.`
        : 'The file is empty.',
    );
}

function parse(text: string, number: number, isFirst: boolean): ExportLine {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // It is reported below, where a first line gets other advice.
  }
  const { data, error } = ExportLine.safeParse(json);
  if (isFirst && data?.type !== 'carryon-export')
    throw invalid(`Line ${number} does not start a carryon export in JSON Lines and UTF-8.`);
  if (data?.type === 'carryon-export' && data.version > FORMAT_VERSION)
    throw new CarryonError(
      'export-too-new',
      `The export has format ${data.version}, and this carryon reads up to ${FORMAT_VERSION}.`,
      'Upgrade carryon.',
    );
  if (data) return data;
  const [issue] = error.issues;
  throw invalid(
    json === undefined
      ? `Line ${number} is not JSON.`
      : `Line ${number} has a bad value at ${oneLine(`${issue?.path.join('.')}: ${issue?.message}`, 200)}.`,
  );
}

function invalid(message: string): CarryonError {
  return new CarryonError(
    'export-invalid',
    message,
    'Give a file that `carryon export` wrote. Importing again adds nothing twice.',
  );
}
