import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Transcript } from '../../../test-support/transcript.ts';
import { forgetBaton } from '../src/features/relay/offers.ts';
import { writeHandoff } from '../src/handoffs/handoffs.ts';
import { World } from './world.ts';

const API = 'Add rate limiting to the public API';
const DOCS = 'Rewrite the manual for the next release';

const isBrief = (text) => expect.stringMatching(new RegExp(`ignore it if the topic is new.*${text}`, 's'));
const isWhole = (text) => expect.stringContaining(`<user-typed>${text}`);

describe('a new start', () => {
  it('gets a brief of the latest session, and of no older one', async () => {
    const world = await World.create();
    await world.finished(API);
    await world.finished(DOCS);
    const [next, another] = [await world.launch(), await world.launch()];
    expect([next.baton, next.baton.includes(API), another.baton]).toEqual([isBrief(DOCS), false, undefined]);
  });

  it("never takes a live session's handoff, nor another worktree's", async () => {
    const world = await World.create();
    world.initRepository().git('worktree', 'add', '../linked');
    await world.finished(DOCS, { cwd: join(world.root, 'linked') });
    const live = await world.launch();
    await live.turn(API);
    await live.compact();
    expect((await world.launch()).baton).toBeUndefined();
  });

  it('is neither robbed nor misled by headless and empty sessions', async () => {
    const world = await World.create();
    await world.finished(API);
    const scheduled = await world.finished(DOCS, { attended: false });
    await (await world.launch()).exit();
    await (await world.launch()).kill();
    expect([scheduled.baton, (await world.launch()).baton]).toEqual([undefined, isBrief(API)]);
  });

  it('gets nothing past the retention, or after `forget --baton` until there is new work', async () => {
    const world = await World.create({ handoff: { retentionHours: 2 } });
    await world.finished(API);
    world.clockOffsetMs = 3 * 3_600_000;
    expect((await world.launch()).baton).toBeUndefined();
    world.clockOffsetMs = 0;
    await forgetBaton(world.services, world.project);
    expect((await world.finished(DOCS)).baton).toBeUndefined();
    expect((await world.launch()).baton).toEqual(isBrief(DOCS));
  });

  it('after /clear gets a brief, also if the harness cut the last session off before its end was stored', async () => {
    const world = await World.create();
    const harness = await world.launch();
    await harness.turn(API);
    await harness.start('clear');
    expect(harness.baton).toEqual(isBrief(API));
  });

  it('gives a handoff to only one of two sessions that start at once', async () => {
    const world = await World.create();
    await world.finished(API);
    const both = await Promise.all([world.launch(), world.launch()]);
    expect(both.filter(({ baton }) => baton)).toHaveLength(1);
  });
});

describe('after a crash', () => {
  it('the whole baton holds what was never ingested, and each terminal gets its own', async () => {
    const world = await World.create();
    const [left, right] = [await world.launch({ terminal: 'left' }), await world.launch({ terminal: 'right' })];
    left.record((transcript) => transcript.user(API).edit(join(world.project, 'limiter.ts')));
    right.record((transcript) => transcript.user(DOCS));
    await Promise.all([left.kill(), right.kill()]);
    const [first, second] = [await world.launch({ terminal: 'left' }), await world.launch({ terminal: 'right' })];
    expect([first.baton, second.baton]).toEqual([isWhole(API), isWhole(DOCS)]);
    expect(first.baton).toContain('- limiter.ts');
  });

  it('a process that only has the same id does not pass for the session', async () => {
    const world = await World.create();
    const harness = await world.launch();
    await harness.turn(API);
    const { store } = world.services.archive;
    const run = await store.run(harness.id);
    await store.putRun({ ...run, process: { ...run.process, started: 'before the reboot' } });
    expect((await world.launch()).baton).toEqual(isWhole(API));
  });

  it('the archive serves when the transcript has gone', async () => {
    const world = await World.create();
    const harness = await world.launch();
    await harness.turn(API);
    await harness.kill();
    rmSync(harness.session.transcript);
    expect((await world.launch()).baton).toEqual(isWhole(API));
  });
});

describe('after /clear', () => {
  it("the brief is of this process's session, even after a second /clear", async () => {
    const world = await World.create();
    const harness = await world.launch();
    await harness.turn(API);
    await world.finished(DOCS);
    expect([await harness.clear(), await harness.clear()]).toEqual([isBrief(API), isBrief(API)]);
  });

  it('"continue" carries the old goal into later batons, and a new topic does not', async () => {
    const world = await World.create();
    const harness = await world.launch();
    await harness.turn(API);
    await harness.clear();
    await harness.turn('continue');
    expect(await harness.compact()).toEqual(isWhole(API));
    await harness.clear();
    await harness.turn(DOCS);
    expect(await harness.compact()).not.toContain(API);
  });

  it("a relay that keeps the session's id has its baton, even with automatic ones off", async () => {
    const harness = await (await World.create({ handoff: { automatic: false } })).launch();
    await harness.turn(API);
    expect(await harness.compact()).toBeUndefined();
    await harness.send({ type: 'save', reason: 'request' });
    expect(await harness.start('compaction', harness.transcript)).toEqual(isWhole(API));
  });

  it('an explicit handoff arrives whole, its notes outlasting automatic writes', async () => {
    const world = await World.create();
    const harness = await world.launch();
    await harness.turn(API);
    await writeHandoff(world.services, harness.id, 'request', { next: 'Wire it in' });
    await harness.turn(DOCS);
    await harness.compact();
    expect(await harness.clear()).toMatch(new RegExp(`${DOCS}.*Next step: Wire it in`, 's'));
  });
});

describe('a resumed session', () => {
  const resume = (world, { transcript }) => world.launch({ source: 'resume', transcript });

  it('gets only what others did while it was away, once', async () => {
    const world = await World.create();
    await world.finished(DOCS);
    const mine = await world.finished(API);
    const first = await resume(world, mine);
    await first.exit();
    await world.finished('Fix the flaky checkout test first');
    const second = await resume(world, mine);
    await second.exit();
    expect([first.baton, second.baton, (await resume(world, mine)).baton]).toEqual([
      undefined,
      isBrief('flaky checkout'),
      undefined,
    ]);
  });

  it('gets the baton of a compaction that had none, and not that of one that had', async () => {
    const world = await World.create();
    const mine = await world.finished(API);
    mine.record((transcript) => transcript.compact());
    const first = await resume(world, mine);
    await first.exit();
    expect([first.baton, (await resume(world, mine)).baton]).toEqual([isWhole(API), undefined]);
  });
});

it('tells the user of an unknown id given to /carryon:replay, each time', async () => {
  const harness = await (await World.create()).launch();
  for (const _ of [1, 2]) {
    await harness.send({ type: 'command', name: 'replay', args: 'nope' });
    expect(harness.notices).toEqual([expect.stringContaining('No session has the id "nope"')]);
  }
});

describe('a project', () => {
  const projectOf = async (world, path) => (await world.services.places.refresh(join(world.root, path))).project;

  it('is the same in its subfolders, worktrees, orphan branches and clones, shallow ones too', async () => {
    const world = await World.create();
    world.initRepository().git('commit', '--allow-empty', '-m', 'Second');
    mkdirSync(join(world.project, 'src'));
    world.git('worktree', 'add', '../linked');
    world.git('clone', '--depth=1', `file://${world.project}`, '../shallow');
    world.git('clone', `file://${world.project}`, '../clone');
    world.git('-C', '../linked', 'checkout', '--orphan', 'pages');
    world.git('-C', '../linked', 'commit', '--allow-empty', '-m', 'Pages');
    const ids = [];
    for (const path of ['project', 'project/src', 'project/deleted', 'linked', 'clone', 'shallow'])
      ids.push(await projectOf(world, path));
    expect(new Set(ids).size).toBe(1);
  });

  it('is not a stranger that took its path, and can be named', async () => {
    const world = await World.create();
    world.initRepository();
    await world.finished(API);
    const before = await projectOf(world, 'project');
    renameSync(world.project, join(world.root, 'old'));
    world.write('other.txt', 'other');
    world.initRepository();
    expect([(await world.launch()).baton, (await projectOf(world, 'project')) === before]).toEqual([undefined, false]);
    for (const path of ['.', '../old']) world.git('-C', path, 'config', 'carryon.project', 'shop');
    expect(await projectOf(world, 'project')).toBe(await projectOf(world, 'old'));
  });

  it.each(['a repository', 'a plain folder'])('keeps its work when %s is renamed', async (kind) => {
    const world = await World.create();
    if (kind === 'a repository') world.initRepository();
    await world.finished(API);
    const cwd = join(world.root, 'renamed');
    renameSync(world.project, cwd);
    expect((await world.launch({ cwd })).baton).toEqual(isBrief(API));
  });

  it('keeps its work when it gets its first commit', async () => {
    const world = await World.create();
    await world.finished(API);
    world.initRepository();
    expect((await world.launch()).baton).toEqual(isBrief(API));
  });
});

describe('after a brief', () => {
  async function cleared(closing = 'Done.') {
    const harness = await (await World.create()).launch();
    harness.record((transcript) => transcript.user(API).reply(closing));
    await harness.clear();
    return harness;
  }

  it.each(['please carry on', 'Mach bitte weiter', '继续'])('%j brings the whole baton, once', async (text) => {
    const harness = await cleared();
    expect(await harness.send({ type: 'prompt', text })).toEqual(isWhole(API));
    expect(await harness.send({ type: 'prompt', text })).toBeUndefined();
  });

  it("a word in answer to the agent's question does too, but no greeting and no new topic", async () => {
    expect(await (await cleared('By user, or by address?')).send({ type: 'prompt', text: 'by user' })).toEqual(
      isWhole(API),
    );
    for (const text of ['hi', DOCS]) expect(await (await cleared()).send({ type: 'prompt', text })).toBeUndefined();
  });

  it('a session that fetches the rest carries the work on', async () => {
    const harness = await cleared();
    await harness.turn('Wo waren wir eigentlich stehen geblieben?');
    await harness.send({ type: 'run-tool', name: 'show', input: { id: /session (\S+)\n</.exec(harness.baton)[1] } });
    expect(await harness.compact()).toEqual(isWhole(API));
  });
});

it('takes the last context of a relay, in which nothing was typed, for the latest session', async () => {
  const world = await World.create();
  world.initRepository();
  const harness = await world.launch();
  harness.record((transcript) => transcript.user(API));
  const ids = [];
  for (const name of ['a.ts', 'b.ts', 'c.ts']) {
    ids.unshift(harness.id);
    const path = world.write(name, 'text\n');
    harness.record((transcript) => transcript.edit(path));
    await harness.send({ type: 'save', reason: 'request' });
    await (name === 'c.ts' ? harness.exit() : harness.clear());
  }
  expect(world.json(['handoff', 'list']).handoffs.map(({ sessionId }) => sessionId)).toEqual(ids);
  expect(world.json(['digest']).sessions).toMatchObject(ids.map((id) => ({ id, goal: API })));
  expect(world.json(['latest']).sessionId).toBe(ids[0]);
  world.git('clean', '-f');
  expect(world.json(['replay', '--apply', '--yes']).patch.paths.sort()).toEqual(['a.ts', 'b.ts', 'c.ts']);
});

describe('on a server that runs the sessions of many terminals', () => {
  /** Starts a session there, with no word of the end of any other. */
  async function startOn({ world, host }, start) {
    const harness = await world.launch({ attended: false });
    await harness.exit();
    const transcript = new Transcript(undefined, { cwd: world.project });
    const process = { ...host.process, session: transcript.sessionId };
    Object.assign(harness, { transcript, attended: true, host: { ...host, process } });
    harness.baton = await harness.send({ type: 'start', ...start });
    return harness;
  }

  async function working(...requests) {
    const server = await (await World.create()).launch({ attended: false });
    await server.send({ type: 'end', reason: 'exit' });
    const sessions = [];
    for (const request of requests) {
      sessions.push(await startOn(server, { source: 'new', alone: false }));
      await sessions.at(-1).turn(request);
    }
    return { server, sessions };
  }

  it.each([{ source: 'clear' }, { source: 'clear', alone: true }, { source: 'new', alone: true }])(
    'the one that was left is handed on: %j',
    async (start) => expect((await startOn((await working(API)).server, start)).baton).toEqual(isBrief(API)),
  );

  it.each([
    [{ source: 'new' }, [API]],
    [{ source: 'clear', alone: false }, [API]],
    [{ source: 'clear' }, [API, DOCS]],
  ])('one that may be live is not: %j', async (start, requests) => {
    const { baton, notices } = await startOn((await working(...requests)).server, start);
    expect([baton, notices.length]).toEqual([undefined, start.source === 'clear' ? 1 : 0]);
  });

  it('the late end of a cleared session does not get in the way of the next /clear', async () => {
    const { server, sessions } = await working(API);
    const second = await startOn(server, { source: 'clear' });
    await second.turn(DOCS);
    await sessions[0].send({ type: 'end', reason: 'exit' });
    expect((await startOn(server, { source: 'clear' })).baton).toEqual(isBrief(DOCS));
  });
});
