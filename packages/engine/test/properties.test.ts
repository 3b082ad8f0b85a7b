import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { claudeReader } from '@carryon/adapter-claude/node';
import { ompReader } from '@carryon/adapter-omp/node';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { Event, renderBaton, SessionState } from '@carryon/core';
import { Archive, foldSession, search } from '@carryon/memory';
import { createShield } from '@carryon/shield';
import { describe, expect, it } from 'vitest';
import { OmpSession } from '../../../test-support/omp-session.ts';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { fc, IS_LONG } from '../../../test-support/seed.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { Connection } from '../../core/src/protocol/connection.ts';
import { serve } from '../src/pipeline/serve.ts';
import { linesOf } from '../src/system/input.ts';

/** Each case makes a store or two. */
const RUNS = { numRuns: IS_LONG ? 500 : 15 };

const cuts = fc.array(fc.nat());
const endsIn = ({ length }, at) => [...at.map((cut) => cut % (length + 1)).sort((a, b) => a - b), length];
const split = (whole, at) => endsIn(whole, at).map((end, index, ends) => whole.slice(ends[index - 1] ?? 0, end));

const text = fc
  .array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n', '\r', '\u2028', '\0', '\ud83d', '"', ' otter ')))
  .map((pieces) => pieces.join(''));

describe.each([
  ['Claude Code', claudeReader({}), Transcript],
  ['omp', ompReader({}), OmpSession],
])("an archive of %s's transcripts", (_, reader, Session) => {
  const shield = createShield({ key: 'a key for tests' });
  const token = madeUpToken();
  const [bash, todo] = Session === Transcript ? ['Bash', 'TodoWrite'] : ['bash', 'todo'];
  const STEPS = {
    prompt: (session, words) => session.user(`Feed the otter ${words}`),
    reply: (session, words) => session.reply(`${words} ${token}`),
    command: (session, words) => session.tool(bash, { command: `make ${words}` }, `${token} otter ${words}`),
    tasks: (session, words) => session.tool(todo, { todos: [{ content: words, status: 'pending' }] }),
    edit: (session) => session.edit('/work/shop/otter.ts'),
    compaction: (session) => session.compact?.() ?? session.add('compaction', { summary: 'A summary.' }),
    rewind(session, words) {
      const all = session.records ?? session.entries.slice(2);
      const { uuid, id } = all[words.length % all.length];
      session.leaf = uuid ?? id;
    },
  };
  const sessions = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), text), { maxLength: 12 }).map((steps) => {
    const session = new Session('one').user('Start on the otter');
    for (const [name, words] of steps) STEPS[name](session, words);
    return session;
  });

  /** All that an archive has, after it has read a file at each of these stages of its growth. */
  async function archived(folder, stages) {
    const [store, path] = [await openSqliteStore(join(folder, `${crypto.randomUUID()}.db`)), join(folder, 'one.jsonl')];
    const place = { project: 'shop', worktree: '/shop' };
    const archive = new Archive({
      store,
      maskFor: () => (value) => shield.maskJson(value).value,
      placeOf: async () => place,
    });
    let folded;
    for (const content of stages) {
      writeFileSync(path, content);
      await archive.ingest(reader, path);
      folded = await foldSession(store, 'one', { saved: folded });
    }
    const [sessions, { skipped }] = [await store.sessions(), await store.totals()];
    const events = (await Promise.all(sessions.map(({ id }) => store.events(id, { limit: 1000 })))).flat();
    const { hits } = await search(archive, 'otter', { now: new Date(0) });
    await store.close();
    return { sessions, events, skipped, state: folded.state, hits: hits.map(({ id }) => id) };
  }

  it('is the same in any split of chunks as when they are read at once', async () => {
    const folder = scratchFolder();
    await fc.assert(
      fc.asyncProperty(sessions, cuts, async (session, at) => {
        const bytes = Buffer.from(session.text());
        const whole = await archived(folder, [bytes]);
        expect(whole.hits).not.toEqual([]);
        const stages = endsIn(bytes, at).map((end) => bytes.subarray(0, end));
        expect(await archived(folder, stages)).toEqual(whole);
      }),
      RUNS,
    );
  });

  /** Every place in a JSON value, as its holder and its key. */
  const slotsIn = (value) =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])])
      : [];
  const DEEP = '"a deep value"';
  const strange = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(
      undefined,
      '',
      '__proto__',
      'constructor',
      -1,
      1e308,
      '+275760-09-13T00:00:00.000Z',
      '0000-01-01',
      JSON.parse(DEEP),
    ),
  );

  it('takes valid events, and gives a baton, whatever values the records hold', async () => {
    const folder = scratchFolder();
    await fc.assert(
      fc.asyncProperty(
        sessions,
        fc.array(fc.tuple(fc.nat(), strange), { minLength: 5, maxLength: 30 }),
        async (session, changes) => {
          const records = structuredClone(session.records ?? session.entries);
          const slots = records.slice(Session === Transcript ? 1 : 3).flatMap(slotsIn);
          for (const [index, value] of slots.length > 0 ? changes : []) {
            const [holder, key] = slots[index % slots.length];
            holder[key] = value;
          }
          const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
          const { events, state } = await archived(folder, [
            lines.replaceAll(DEEP, '['.repeat(20_000) + ']'.repeat(20_000)),
          ]);
          expect(events.map((event) => event.text)).toContain('Start on the otter');
          for (const event of events) Event.parse(event);
          expect(JSON.stringify(events)).not.toContain(token);
          expect(
            Buffer.byteLength(renderBaton({ sessionId: 'one', state: SessionState.parse(state) })),
          ).toBeLessThanOrEqual(8000);
        },
      ),
      RUNS,
    );
  });
});

describe('the protocol', () => {
  const hello = { protocol: 1, harness: 'test', mode: 'test', cwd: '/', effects: ['rewrite'] };
  const echo = () => ({ dispatch: async ({ value }) => [{ type: 'rewrite', value }] });
  const request = (id, method, params) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;

  async function answersTo(pieces) {
    const output = new PassThrough();
    const written = textOf(output);
    await serve(Readable.from(pieces), output, echo);
    output.end();
    return written;
  }

  it('carries any values there and back, each to its caller, however the bytes are split', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.oneof(text, fc.jsonValue())), cuts, async (values, at) => {
        let sent = '';
        let pieces;
        const transport = {
          async send(_, line) {
            sent += line;
          },
          async read() {
            pieces ??= split(await answersTo(split(Buffer.from(sent), at)), at);
            return pieces.shift();
          },
        };
        const connection = new Connection(undefined);
        const [, ...results] = await Promise.all([
          connection.request(transport, 'hello', hello),
          ...values.map((value) => connection.request(transport, 'event', { type: 'content', source: '', value })),
        ]);
        expect(JSON.stringify(results.map(({ effects }) => effects[0].value))).toBe(JSON.stringify(values));
      }),
    );
  });

  it('answers rubbish with errors, and goes on', async () => {
    const rubbish = fc.oneof(
      text.map((line) => `${line}\n`),
      fc.json().map((line) => `${line}\n`),
      fc
        .tuple(fc.constantFrom('hello', 'event', 'toString', '__proto__'), fc.jsonValue())
        .map((call) => request(1, ...call)),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(rubbish), async (lines) => {
        const answers = await answersTo([...lines, request('last', 'hello', hello)].map((line) => Buffer.from(line)));
        const all = answers
          .trim()
          .split('\n')
          .flatMap((line) => JSON.parse(line));
        expect(all.filter(({ error }) => !error)).toEqual([{ jsonrpc: '2.0', id: 'last', result: { protocol: 1 } }]);
      }),
    );
  });

  it('has its lines told from those that are too long, in any split', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.string({ maxLength: 12 })), cuts, async (lines, at) => {
        const read = [];
        const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''));
        for await (const { text, isTooLong } of linesOf(split(bytes, at), 6)) read.push(isTooLong ? undefined : text);
        expect(read).toEqual(lines.map((line) => (line.length > 6 ? undefined : line)));
      }),
    );
  });
});
