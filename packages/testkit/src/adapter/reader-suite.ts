import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { addSkipped, type Event, fold, NONE_SKIPPED, type TranscriptReader } from '@carryon/core';
import { describe, expect, it, onTestFinished } from 'vitest';
import { breaking } from './schemas.ts';

export interface ReaderUnderTest {
  reader: TranscriptReader;
  /** The path of a recorded transcript, with one JSON value to a line. The suite works on copies. */
  transcript: string;
  /** What a person typed in it, and the files that it edited, in order. */
  prompts: string[];
  edited: string[];
}

/** The vitest suite that every `TranscriptReader` of JSON lines must pass. */
export function readerConformance({ reader, transcript, prompts, edited }: ReaderUnderTest): void {
  const recorded = readFileSync(transcript);

  /** A transcript that changes, and is read on each time from where it was left. */
  function follow() {
    const folder = mkdtempSync(join(tmpdir(), 'carryon-reader-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, basename(transcript));
    let cursor: unknown;
    return async (content: Uint8Array | string) => {
      writeFileSync(path, content);
      const read = { events: [] as Event[], skipped: NONE_SKIPPED, isRecognised: await reader.recognises(path) };
      for await (const chunk of reader.read(path, cursor)) {
        read.events.push(...chunk.events);
        read.skipped = addSkipped(read.skipped, chunk.skipped);
        cursor = JSON.parse(JSON.stringify(chunk.cursor));
      }
      return read;
    };
  }
  const readWhole = async () => (await follow()(recorded)).events;
  const distinct = (events: Event[]) => [...new Map(events.map((event) => [event.id, event])).values()];

  describe(`the ${reader.harness} reader conforms to the port`, () => {
    it('recognises its own transcripts, and no other JSON lines', async () => {
      const own = await follow()(recorded);
      const other = await follow()('{"level":"info","msg":"started"}\n');
      expect(own.isRecognised, '`recognises` must accept the recorded transcript').toBe(true);
      expect(own.skipped, 'No line of the recorded transcript may count as skipped').toEqual(NONE_SKIPPED);
      expect(other.isRecognised, "`recognises` must refuse another program's JSON lines").toBe(false);
    });

    it('gives events that the published schema allows, with ids of their own', async () => {
      const events = await readWhole();
      expect(breaking('event', events), 'Every event must follow the schema').toEqual([]);
      const repeated = events.map(({ id }) => id).filter((id, index, ids) => ids.indexOf(id) < index);
      expect(repeated, 'No two events may share an id').toEqual([]);
    });

    it("gives the user's words and the edited files", async () => {
      const state = fold(await readWhole());
      expect(
        state.prompts.map(({ text }) => text),
        'The prompts must be what the user typed',
      ).toEqual(prompts);
      expect(
        state.files.filter(({ edits }) => edits > 0).map(({ path }) => path),
        'Each edit needs a call with the action `edit`, and its result',
      ).toEqual(edited);
    });

    it('gives nothing when nothing is new', async () => {
      const read = follow();
      await read(recorded);
      expect((await read(recorded)).events, '`read` must go on from the cursor that it is given').toEqual([]);
    });

    it('gives the same events while the file is being written, in mid-line too', async () => {
      const read = follow();
      const events = [] as Event[];
      for (let part = 1; part <= 40; part++)
        events.push(...(await read(recorded.subarray(0, Math.ceil((recorded.length * part) / 40)))).events);
      expect(events, 'A half-written last line must be left for the next read').toEqual(await readWhole());
    });

    it('gives the same ids again if the file shrinks, and then what is new', async () => {
      const read = follow();
      const lines = recorded.toString().split(/(?<=\n)/);
      const firstLines = (share: number) => lines.slice(0, Math.ceil(lines.length * share)).join('');
      const events: Event[] = [];
      for (const share of [0.7, 0.4, 1]) events.push(...(await read(firstLines(share))).events);
      expect(distinct(events), 'A file that shrank must be read from its start, giving the same ids').toEqual(
        await readWhole(),
      );
    });

    it('skips and counts a damaged line, and one of an unknown type', async () => {
      const lines = recorded.toString().split(/(?<=\n)/);
      const { events, skipped } = await follow()(
        lines.toSpliced(-1, 0, '{"ty\n', '{"type":"from-the-future"}\n').join(''),
      );
      expect(events, 'A bad line must change no other event, nor its id').toEqual(await readWhole());
      expect(skipped, '`skipped` must count each bad line').toEqual({ damaged: 1, unknown: 1, unfinished: 0 });
    });
  });
}
