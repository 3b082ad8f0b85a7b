import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { Archive, exportJsonLines, foldSession, importArchive, search } from '@carryon/memory';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { filesHolding, madeUpPassword, randomText } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { auditTranscripts } from '../src/features/shield/audit.ts';
import { previewBaton } from '../src/handoffs/personal.ts';
import { createServices, findTranscripts, ingestFiles, Shields } from '../src/index.ts';
import { scrub, scrubAll, scrubStatus } from '../src/scrub/scrub.ts';
import { World } from './world.ts';

const at = '2026-01-01T00:00:00.000Z';
const DAY_MS = 86_400_000;

/** A world whose store can be read as it is, and which counts the events that its services read in order. */
async function watched() {
  const world = await World.create();
  const { home } = world.services.shields;
  const raw = await openSqliteStore(home.storeFile);
  onTestFinished(() => raw.close());
  const place = await world.services.places.of(world.project);
  const counts = { read: 0 };
  /** Another process, with more in its environment. */
  const terminal = async (env = {}) => {
    const store = await openSqliteStore(home.storeFile);
    const events = store.events.bind(store);
    vi.spyOn(store, 'events').mockImplementation(async (id, page) => {
      const found = await events(id, page);
      if (id.startsWith('filler')) counts.read += found.length;
      return found;
    });
    const services = createServices({ ...world.services, store, shields: new Shields(home, { ...world.env, ...env }) });
    onTestFinished(() => services.jobs.close().then(() => store.close()));
    return services;
  };
  world.services = await terminal();
  const stored = async () => {
    const all = [await raw.sessions(), await raw.receipts({}), await raw.recalls({ limit: 99 })];
    for (const { id } of await raw.sessions())
      if (!id.startsWith('filler')) all.push(await raw.events(id, { limit: 99 }), await raw.handoff(id));
    return JSON.stringify(all);
  };
  const say = (id, ...texts) =>
    world.services.archive.add(
      { id, harness: 'test', ...place },
      texts.map((text, index) => ({ id: `${id}-${index}`, at, kind: 'prompt', text })),
    );
  /** Makes the archive too large to be read in passing. */
  const fill = async () => {
    for (const id of ['filler-a', 'filler-b', 'filler-c'])
      await say(id, ...Array.from({ length: 1500 }, (_, index) => `Item ${index}`));
  };
  const learn = async (...values) => {
    world.write('.env', values.map((value, index) => `PASSWORD_${index}='${value}'\n`).join(''));
    await world.services.shields.of(place, { thorough: true });
  };
  return { world, raw, place, counts, terminal, stored, say, fill, learn };
}

async function exported({ archive }) {
  const lines = [];
  for await (const line of exportJsonLines(archive, (await archive.store.sessions()).reverse())) lines.push(line);
  return lines;
}

describe('a new value', () => {
  it('is found by the index of a large archive, in most of its spellings, and nothing else is read', async () => {
    const { world, place, counts, stored, say, fill, learn } = await watched();
    const secret = `Zq7Lm${randomText(4)}@Rt5Wx/Kp3Vn${randomText(4)}Hd9`;
    const spellings = [secret, `x${secret}y`, encodeURIComponent(secret), btoa(`user:${secret}`)];
    await fill();
    await say('old', ...spellings.map((each) => `Try ${each} there`));
    const folded = await foldSession(world.services.archive.store, 'old');
    await world.services.archive.updateHandoff('old', place, () => ({ sessionId: 'old', ...folded }));
    await say('noted', 'Something else');
    await world.services.archive.updateHandoff('noted', place, () => ({
      sessionId: 'noted',
      state: {},
      notes: { next: `Use ${secret}` },
    }));
    for (const each of spellings) expect(await stored()).toContain(each);

    await learn(secret);
    await scrub(world.services, place);
    for (const each of spellings) expect(await stored()).not.toContain(each);
    expect(filesHolding(world.carryonHome, secret.toLowerCase().split('/')[1])).toEqual([]);
    expect(counts.read).toBe(0);
  });

  it.each([
    ['a day later', { days: 1 }],
    ['when the user asks', { isThorough: true }],
  ])('that the index misses is never given out, and is masked %s', async (_, { days = 0, isThorough }) => {
    const { world, place, counts, stored, say, fill, learn } = await watched();
    const secret = `zq7${randomText(20).toLowerCase()}`;
    await fill();
    await say('old', `Try prefix${secret}suffix there`);
    await learn(secret);
    await scrub(world.services, place);
    expect(await stored()).toContain(secret);
    expect(
      JSON.stringify([await search(world.services.archive, 'try there'), await exported(world.services)]),
    ).not.toContain(secret);

    expect(Date.parse(scrubStatus(world.services, place).dueAt) - Date.now()).toBeLessThanOrEqual(DAY_MS);

    world.clockOffsetMs = days * DAY_MS;
    await scrub(world.services, place, { isThorough });
    expect(await stored()).not.toContain(secret);
    counts.read = 0;
    await scrubAll(world.services);
    expect(counts.read).toBe(0);
  });

  it('is masked at once in a small archive, wherever it stands, after the turn has had its answer', async () => {
    const { world, stored, say, learn } = await watched();
    const secret = `zq7${randomText(20).toLowerCase()}`;
    await say('old', `Try prefix${secret}suffix there`);
    const harness = await world.launch();
    await world.services.jobs.finishWithin('masking', 60_000);
    await learn(secret);
    await harness.turn('Go on');
    expect(await stored()).toContain(secret);
    expect(await world.services.jobs.finishWithin('masking', 60_000)).toBe(true);
    expect(await stored()).not.toContain(secret);
  });

  it('waits while an event is being answered', async () => {
    const { world, place, stored, say, learn } = await watched();
    const secret = madeUpPassword();
    await say('old', `Try ${secret}`);
    await learn(secret);
    const { jobs } = world.services;
    await jobs.during(async () => {
      await jobs.request('masking', place);
      expect(await jobs.finishWithin('masking', 300)).toBe(false);
    });
    expect(await stored()).toContain(secret);
  });

  it("in each of two terminals' environments has nothing read again, and is found in what the other stored", async () => {
    const { place, counts, terminal, stored, fill } = await watched();
    const secrets = [madeUpPassword(), madeUpPassword()];
    const [a, b] = [await terminal({ A_API_KEY: secrets[0] }), await terminal({ B_API_KEY: secrets[1] })];
    await fill();
    for (const services of [a, b, a, b]) await scrub(services, place, { hasStored: true });
    await b.archive.add({ id: 'b', harness: 'test', ...place }, [{ id: 'e', at, kind: 'prompt', text: secrets[0] }]);
    await scrub(b, place, { hasStored: true });
    expect(await stored()).toContain(secrets[0]);
    await scrub(a, place, { hasStored: true });
    expect(await stored()).not.toContain(secrets[0]);
    expect(counts.read).toBe(0);
  });
});

describe('a job that is cut short', () => {
  const stopAfter = (pauses) => async () => {
    if (pauses-- === 0) throw new Error('Stopped');
  };

  it('is taken up by the next process where it was', async () => {
    const { world, place, counts, terminal, stored, say, fill } = await watched();
    await fill();
    await say('old', 'Use ticket acme-123456');
    world.write('.carryon/rules/acme.yaml', 'rules:\n  - id: acme\n    pattern: "acme-[0-9]{6}"\n');
    await expect(scrub(world.services, place, { pause: stopAfter(20) })).rejects.toThrow('Stopped');
    expect(await stored()).toContain('acme-123456');
    expect(scrubStatus(world.services, place).isUnderWay).toBe(true);
    counts.read = 0;
    await scrub(await terminal(), place, { isPolite: true });
    expect(await stored()).not.toContain('acme-123456');
    expect(counts.read).toBeLessThanOrEqual(2500);
    expect(scrubStatus(world.services, place)).toEqual({ isUnderWay: false });
  });

  it('at any point leaves no half of a secret in an excerpt, and none in the files', async () => {
    for (let pauses = 0, isDone = false; !isDone; pauses++) {
      const { world, place, terminal, stored, say, learn } = await watched();
      const secret = `zq7${randomText(29).toLowerCase()}`;
      await say('old', `${'word '.repeat(37)}${secret}`);
      expect(await stored()).toContain(`${secret.slice(0, 10)}`);
      await learn(secret);
      isDone = await scrub(world.services, place, { pause: stopAfter(pauses) }).then(Boolean, () => false);
      await scrub(await terminal(), place);
      expect(await stored()).not.toContain(secret.slice(0, 10));
      expect(filesHolding(world.carryonHome, secret.slice(0, 10))).toEqual([]);
    }
  });
});

it('masks again what an allowance let through, once that is taken back', async () => {
  const { world, place, stored, say } = await watched();
  const config = (disabledRules) =>
    world.write(join(world.carryonHome, 'config.json'), JSON.stringify({ shield: { disabledRules } }));
  const token = `ghp_${randomText(36)}`;
  await say('first', 'Hello');
  config(['github-token', 'prefixed-token']);
  await say('old', `Try ${token}`);
  await scrub(world.services, place, { hasStored: true });
  expect(await stored()).toContain(token);
  config([]);
  await scrub(world.services, place);
  expect(await stored()).not.toContain(token);
});

describe('a secret file in an old transcript', () => {
  const digits = () => `4${String(Math.random()).slice(2, 9).padEnd(7, '3')}`;

  /** Each value is in no file any more, and has no shape that a rule knows. */
  function withOldSession(world) {
    const values = Object.fromEntries(
      ['read', 'cat', 'appended', 'failed', 'written', 'replaced', 'edited'].map((name) => [name, digits()]),
    );
    const path = join(world.project, '.env');
    const transcript = new Transcript(undefined, { cwd: world.project })
      .user('Set up the door')
      .tool('Read', { file_path: path }, `     1\tADMIN_PIN=${values.read}\n     2\tPORT=3000`)
      .tool('Bash', { command: 'cat .env' }, `DOOR=${values.cat}`)
      .tool('Write', { file_path: path, content: `GATE=${values.written}\n` })
      .tool('Edit', { file_path: path, old_string: `SAFE=${values.replaced}`, new_string: `SAFE=${values.edited}` })
      .tool('Bash', { command: `echo "KEYPAD=${values.appended}" >> .env` }, '')
      .tool('Read', { file_path: `${path}.local` }, 'File does not exist: /shop/.env.local', { error: true })
      .tool('Bash', { command: 'cat .env && false' }, `VAULT=${values.failed}`, { error: true });
    const file = join(world.claudeDir, 'projects/p/old.jsonl');
    return {
      transcript,
      file,
      values,
      leaks: (text) => Object.keys(values).filter((name) => text.includes(values[name])),
    };
  }

  /** As the first release stored it, with a handoff, a successor and their receipt. */
  async function storedUnscreened() {
    const scene = await watched();
    const { world, raw, place } = scene;
    const old = withOldSession(world);
    const archive = new Archive({ store: raw, maskFor: () => (value) => value, placeOf: async () => place });
    await archive.ingest(world.services.readers[0], old.transcript.save(old.file));
    await archive.add({ id: 'heir', harness: 'test', ...place }, [
      { id: 'heir-0', at: new Date(Date.now() + 9000).toISOString(), kind: 'prompt', text: 'continue' },
    ]);
    const from = old.transcript.sessionId;
    const { state, position } = await foldSession(raw, from);
    const facts = { version: 1, harness: 'claude', reason: 'exit', writtenAt: at };
    await archive.updateHandoff(from, place, () => ({ ...facts, sessionId: from, state, position }));
    const inherited = await foldSession(raw, 'heir', { inherited: state });
    await archive.updateHandoff('heir', place, () => ({
      ...facts,
      sessionId: 'heir',
      predecessor: from,
      ...inherited,
    }));
    const text = `It failed with VAULT=${old.values.failed}`;
    await archive.addReceipt(
      { from, to: 'heir', form: 'whole', occasion: 'crash', deliveredAt: at, bytes: 9, text },
      place,
    );
    expect(old.leaks(await scene.stored())).toEqual(Object.keys(old.values));
    return { ...scene, ...old, unscreened: archive };
  }

  async function givenOut(services) {
    const { archive } = services;
    const batons = [];
    for (const session of await archive.store.sessions()) batons.push(await previewBaton(services, session));
    const hits = await search(archive, 'admin pin door gate safe vault', { limit: 50 });
    expect(JSON.stringify(hits)).toContain('ADMIN_PIN={{');
    return JSON.stringify([hits, batons, await exported(services)]);
  }

  it('is screened as it is read, also where a result comes later than its call', async () => {
    const { world, stored } = await watched();
    const { transcript, file, leaks } = withOldSession(world);
    const lines = transcript.text().split(/(?<=\n)/);
    for (let count = 1; count <= lines.length; count++) {
      await world.services.archive.ingest(world.services.readers[0], world.write(file, lines.slice(0, count).join('')));
    }
    expect(leaks(await stored())).toEqual([]);
    expect(await stored()).toContain('File does not exist: /shop/.env.local');
    expect(await stored()).toMatch(/ADMIN_PIN=\{\{\w+\}\}.*PORT=3000/);
  });

  it('is not given out of a store that has it raw, at any point of the job that a session starts', async () => {
    for (let pauses = 0, isDone = false; !isDone; pauses++) {
      const { world, place, terminal, leaks } = await storedUnscreened();
      let left = pauses;
      const pause = () => (left-- === 0 ? Promise.reject(new Error('Stopped')) : Promise.resolve());
      isDone = await scrub(world.services, place, { pause }).then(Boolean, () => false);
      expect(leaks(await givenOut(await terminal()))).toEqual([]);
    }
  });

  it('is taken out of such a store unasked', async () => {
    const { world, stored, leaks, values } = await storedUnscreened();
    await world.launch();
    await world.services.jobs.finishWithin('masking', 60_000);
    expect(leaks(await stored())).toEqual([]);
    expect(Object.values(values).flatMap((value) => filesHolding(world.carryonHome, value))).toEqual([]);
  });

  it('is screened in an export from such a store', async () => {
    const { unscreened, leaks, values } = await storedUnscreened();
    const lines = await exported({ archive: unscreened });
    expect(leaks(lines.join(''))).toEqual(Object.keys(values));
    const { world, stored } = await watched();
    await importArchive(world.services.archive, lines);
    expect(leaks(await stored())).toEqual([]);
    expect(await stored()).toContain('VAULT={{');
  });

  it("is audited, with the harness's own copies, and nothing is kept", async () => {
    const { world, place } = await watched();
    const { transcript, file, leaks } = withOldSession(world);
    const filePath = join(world.project, '.env');
    const details = { filePath, originalFile: `PORT=3000\nLOCKER=${digits()}\n` };
    transcript.tool('Edit', { file_path: filePath, old_string: 'PORT=3000', new_string: 'PORT=4000' }, 'ok', {
      details,
    });
    const files = await findTranscripts(world.services.readers, [transcript.save(file)]);
    const { secrets } = await auditTranscripts(world.services, files);
    expect(secrets.map(({ context }) => /\w+(?==$)/.exec(context)?.[0]).sort()).toEqual([
      'ADMIN_PIN',
      'DOOR',
      'GATE',
      'KEYPAD',
      'LOCKER',
      'SAFE',
      'SAFE',
      'VAULT',
    ]);
    expect(leaks(JSON.stringify(secrets))).toEqual([]);
    expect((await world.services.shields.of(place)).keeper.list()).toEqual([]);
  });
});

it('puts back a harmless value that was once taken for a secret, and does not say to rotate it', async () => {
  const { world, raw, place, terminal, stored } = await watched();
  const placeholder = '{{SECRET_0123abcd}}';
  const value = place.worktree;
  world.services.shields.vault.add(place.project, [{ placeholder, value, ruleId: 'known-value' }], 'transcript');
  const transcript = new Transcript(undefined, { cwd: value }).user(`Tidy ${value}/notes`).edit(`${value}/a.ts`);
  const file = transcript.save(join(world.claudeDir, 'projects/p/old.jsonl'));
  const mask = (each) => JSON.parse(JSON.stringify(each).replaceAll(value, placeholder));
  const archive = new Archive({ store: raw, maskFor: () => mask, placeOf: async () => place });
  await archive.ingest(world.services.readers[0], file);
  const { sessionId } = transcript;
  const folded = await foldSession(raw, sessionId);
  await archive.updateHandoff(sessionId, place, () => ({ sessionId, ...folded, notes: { next: `cd ${value}` } }));
  expect(await stored()).toContain(`${placeholder}/a.ts`);
  const files = await findTranscripts(world.services.readers, [file]);
  expect((await auditTranscripts(world.services, files)).secrets).toEqual([]);
  rmSync(file);

  const services = await terminal();
  await ingestFiles(services, [{ path: file, bytes: 0 }]);
  expect(await stored()).not.toContain(placeholder);
  expect(await raw.session(sessionId)).toMatchObject({ cwd: value, title: `Tidy ${value}/notes` });
  expect((await raw.handoff(sessionId)).notes.next).toBe(`cd ${value}`);
  expect((await search(services.archive, 'project', { kinds: ['prompt'] })).hits).toHaveLength(1);
  expect((await search(services.archive, '0123abcd')).hits).toEqual([]);
});

it("puts back a commit's hash also in the sessions of a worktree that has gone, and stays at that", async () => {
  const { world, raw, terminal, stored } = await watched();
  const value = world.initRepository().git('rev-parse', 'HEAD');
  const here = await world.services.places.refresh(world.project);
  const placeholder = '{{SECRET_0123abcd}}';
  world.services.shields.vault.add(here.project, [{ placeholder, value, ruleId: 'known-value' }], '.npmrc');
  const archive = new Archive({ store: raw, maskFor: () => (each) => each });
  for (const [id, worktree] of [
    ['a', here.worktree],
    ['b', join(world.root, 'gone')],
  ]) {
    const events = [{ id, at, kind: 'prompt', text: `Revert ${placeholder}` }];
    await archive.add({ id, harness: 'test', project: here.project, worktree }, events);
  }
  await scrubAll(await terminal());
  expect(await stored()).not.toContain('{{');
  expect((await search(archive, value.slice(0, 7))).hits).toMatchObject([{ duplicates: [{}] }]);
  expect(await scrubAll(await terminal())).toBe(0);
});

describe('a baton that cannot arrive leaves no receipt', () => {
  it.each([
    ['its harness has gone', (harness) => harness.kill()],
    ['its adapter cannot inject', (harness) => Object.assign(harness.host, { canInject: false })],
    [
      'the start fails after it was made',
      ({ world }) => {
        const { knowledge } = world.services.config;
        vi.spyOn(knowledge, 'issues', 'get').mockImplementationOnce(() => {
          throw new Error('Broken');
        });
      },
    ],
  ])('when %s', async (_, spoil) => {
    const world = await World.create();
    const harness = await world.launch();
    await harness.turn('Fix the login page');
    await harness.send({ type: 'compacting' });
    await spoil(harness);
    expect(await harness.start('compaction', harness.transcript).catch(() => undefined)).toBeUndefined();
    expect(await world.services.archive.store.receipts({})).toEqual([]);
  });
});
