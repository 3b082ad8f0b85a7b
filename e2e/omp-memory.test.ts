import { expect, it } from 'vitest';
import { madeUpToken } from '../test-support/secrets.ts';
import { injections } from './rig/claude.ts';
import { lastResult, Omp, read, shell, write } from './rig/omp.ts';
import { call, leaks, seen } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const COMPACTING = { compaction: { keepRecentTokens: 10, methodOrder: ['soft'] } };

it('lets the agent find a detail that compaction dropped, with tools that need no approval', async () => {
  const omp = await Omp.create({ config: { ...COMPACTING, tools: { approvalMode: 'always-ask' } } });
  omp.write('ports.txt', 'The staging gateway listens on port 48213.\n');
  const rpc = await omp.connect();
  await rpc.turn('Look over the deployment notes', [read('ports.txt')]);
  await rpc.turn('Thanks');
  await rpc.send('compact');

  const [asked, searched, shown, digested] = await rpc.turn('Which port does staging use?', [
    call('carryon_search', { query: 'staging gateway port' }),
    (request) => call('carryon_show', { id: seen(request, /- (\w{16}) \(read result/), around: 1 }),
    write('xd://carryon_digest', '{}'),
  ]);
  expect(asked.raw).not.toContain('48213');
  expect([searched, shown, digested].map(lastResult)).toEqual([
    expect.stringContaining('listens on port 48213'),
    expect.stringMatching(/port 48213[\s\S]*ports\.txt/),
    expect.stringContaining('<carryon-history>'),
  ]);
  await rpc.close();
  expect(omp.json(['search', '48213']).hits).toMatchObject([{ tool: 'read', duplicates: [] }]);
});

it('recalls for a prompt that points to the past, and names a known fix', async () => {
  const omp = await Omp.create();
  omp.write('check.sh', 'test -f ready || { echo "Error: the fixture database is missing" >&2; exit 1; }\n');
  await omp.headless('Get the check to pass', [
    shell('sh check.sh'),
    shell('touch ready'),
    shell('sh check.sh'),
    { text: 'We chose exponential backoff for webhook retries.' },
  ]);
  omp.git('clean', '-f', 'ready');

  const [asked, failed] = await omp.headless('Remember what we chose for webhook retries?', [shell('sh check.sh')]);
  expect(injections(asked)).toEqual([expect.stringContaining('exponential backoff')]);
  expect(lastResult(failed)).toContain('got past it by running `touch ready`');
});

it('records a note on command, and starts later contexts with the index and the active plan', async () => {
  const omp = await Omp.create({ config: COMPACTING });
  const terminal = await omp.open();
  const [told] = await omp.turn(terminal, '/carryon:record the retry rule', [
    call('carryon_record', { title: 'Webhooks retry five times', what: 'The sender gives up after five tries' }),
    shell("carryon plan new 'Move to queues' --body 'One queue for each hook' --step 'Add the queue'"),
  ]);
  expect(told.text).toMatch(/Work out four things[\s\S]*the retry rule/);
  await omp.exit(terminal);

  const rpc = await omp.connect();
  const [started, skilled] = await rpc.turn('Look at the sender, which is new work', [read('skill://carryon-plan')]);
  expect(lastResult(skilled)).toContain('carryon plan resume');
  await rpc.turn('Thanks');
  await rpc.send('compact');
  const [compacted] = await rpc.turn('Go on');
  for (const request of [started, compacted]) {
    expect(request.text.match(/Webhooks retry five times/g)).toHaveLength(1);
    expect(injections(request).join()).toContain('Move to queues');
  }
  expect(omp.git('status', '--porcelain')).toBe('');
});

it('has autonote write through omp itself once a session has ended, with no Claude CLI', async () => {
  const omp = await Omp.create();
  const token = madeUpToken();
  omp.json(['autonote', 'on']);
  omp.json(['config', 'set', 'autonote.minPrompts', '1']);
  const rpc = await omp.connect();
  await rpc.turn(`Find out why webhook retries come in waves, using ${token}`, [{ text: 'They had no jitter.' }]);
  const note = { title: 'Webhook retries need jitter', body: 'Without it they arrive in waves.' };
  omp.model.script([{ text: '{"kind": "note"}' }, { text: JSON.stringify(note) }], 'side');
  await rpc.close();

  await until(
    () => omp.json(['autonote', 'log']).lines.at(-1)?.outcome === 'written',
    () => omp.carryon(['autonote', 'log']).stdout,
  );
  expect(omp.json(['note', 'list']).entries).toMatchObject([{ title: note.title }]);
  expect(omp.model.requests.at(-1).text).toContain('They had no jitter.');
  expect(omp.json(['ledger']).calls).toMatchObject(Array(2).fill({ model: 'scripted-1', inputTokens: 100 }));
  expect([omp.sessionFiles().length, leaks(omp, { token })]).toEqual([1, []]);
});

it.each(['local', 'mnemopi'])("takes none of the names of omp's memory back end %s", async (backend) => {
  const config = { memory: { backend }, mnemopi: { noEmbeddings: true } };
  const namesIn = async (options) => {
    const rpc = await (await Omp.create({ config, ...options })).connect();
    const [{ body }] = await rpc.turn('Hello');
    const { commands } = (await rpc.send('get_available_commands')).data;
    await rpc.close();
    return [...body.tools, ...commands].map(({ name }) => name);
  };
  const [own, withOurs] = [await namesIn({ install: false }), await namesIn()];
  expect(withOurs.filter((name) => !name.includes('carryon'))).toEqual(own);
  expect(withOurs).toEqual(expect.arrayContaining(['memory', 'carryon_search', 'carryon:handoff']));
});
