import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { MOD } from '@carryon/adapter-claude/node';
import { byteLength, PROTOCOL_VERSION } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { Dispatcher, relay } from '../src/index.ts';
import { toolSpecs } from '../src/pipeline/tool-list.ts';
import { runTool } from '../src/pipeline/tools.ts';
import { World } from './world.ts';

/** A project with a past, and a live session whose look-ups in the store start only when `release` is called. */
async function live(config = {}, past = (transcript) => transcript) {
  const world = await World.create(config);
  world.write(join(world.carryonHome, 'config.json'), JSON.stringify(config));
  const file_path = join(world.project, 'src/tax.ts');
  const earlier = await world.launch({ attended: false });
  earlier.record((transcript) =>
    past(transcript.user('Tidy up the tax code'), world)
      .tool('Edit', { file_path, old_string: 'round(sum)', new_string: 'sum.toFixed(2)' })
      .reply('That breaks refunds.')
      .tool('Edit', { file_path, old_string: 'sum.toFixed(2)', new_string: 'round(sum)' })
      .tool('Bash', { command: 'pytest' }, 'sh: pytest: command not found', { error: true })
      .tool('Bash', { command: 'uv run pytest' }, '3 passed'),
  );
  await earlier.exit();

  const held = [];
  const background = (host, event) =>
    new Promise((resolve) => held.push(async () => resolve(await relay(world.services, host, event))));
  const hello = { protocol: PROTOCOL_VERSION, ...MOD, cwd: world.project, pid: process.pid };
  const dispatcher = new Dispatcher(hello, { shields: world.services.shields, background });
  const session = { id: 'now', transcript: '', cwd: world.project, attended: true };
  await relay(world.services, earlier.host, { type: 'prompt', session, text: 'Hello' });
  const send = async (type, fields) =>
    (await dispatcher.dispatch({ type, session, input: {}, outcome: 'ok', value: '', ...fields }))
      .flatMap((effect) => (effect.type === 'inject' ? effect.text : []))
      .join();
  const release = () => Promise.all(held.splice(0).map((run) => run()));
  const use = async (fields) => {
    await send('tool-call', fields);
    await release();
    const first = await send('tool-result', fields);
    await release();
    const second = await send('tool-result', { tool: 'Other', agent: fields.agent });
    await release();
    return first + second;
  };
  const read = (path = 'src/tax.ts') => ({
    tool: 'Read',
    action: { type: 'read', paths: [join(world.project, path)] },
  });
  const ask = async (name, input) => (await runTool(world.services, name, input, { cwd: world.project })).text;
  return { world, send, release, use, read, ask };
}

const pytest = { tool: 'Bash', action: { type: 'command', command: 'pytest 2>&1 | tail' } };
const missing = { ...pytest, value: { stdout: 'sh: pytest: command not found', stderr: '' } };

describe('what is said unasked', () => {
  it('is a line on a file and on a command, each once and with a receipt', async () => {
    const { world, use, read } = await live();
    const texts = [await use(read()), await use(missing)];
    expect(texts[0]).toMatch(/\nsrc\/tax.ts: an attempt \(.*toFixed.*\) was reverted on .*: "That breaks refunds."/);
    expect(texts[1]).toContain('`uv run pytest` worked in its place');
    expect([await use(read()), await use(missing), await use(read('src/cart.ts'))]).toEqual(['', '', '']);
    expect(await world.services.archive.store.recalls({ to: 'now', limit: 9 })).toMatchObject([
      { occasion: 'failure', text: texts[1] },
      { occasion: 'file', text: texts[0] },
    ]);
  });

  it('never holds a call up for a store that is busy, and goes with a later result', async () => {
    const { send, release, read } = await live();
    expect([await send('tool-call', read()), await send('tool-result', read())]).toEqual(['', '']);
    await release();
    expect(await send('tool-result', { tool: 'Other', agent: 'sub' })).toBe('');
    expect(await send('tool-result', { tool: 'Other' })).toContain('was reverted');
  });

  it('reaches each subagent that opens the file, and their session all the same', async () => {
    const { use, read } = await live();
    const told = [];
    for (const agent of ['one', 'one', 'two', undefined, 'three'])
      told.push((await use({ ...read(), agent })).includes('was reverted'));
    expect(told).toEqual([true, false, true, true, true]);
  });

  it('has a receipt only when it is delivered, and is said once though two look-ups found it', async () => {
    const { world, send, release, read } = await live();
    const receipts = () => world.services.archive.store.recalls({ to: 'now', limit: 9 });
    await send('tool-call', { ...read(), agent: 'gone' });
    await send('tool-result', missing);
    await send('tool-result', missing);
    await release();
    expect(await receipts()).toEqual([]);
    expect((await send('tool-result', { tool: 'Other' })).match(/worked in its place/g)).toHaveLength(1);
    await release();
    expect(await receipts()).toMatchObject([{ occasion: 'failure' }]);
  });

  it('is nothing for a command that works this time, or that is turned off', async () => {
    expect(await (await live()).use({ ...pytest, value: { stdout: '3 passed' } })).toBe('');
    const { use, read } = await live({ memory: { fileHints: false, workingCommands: false, knownFixes: false } });
    expect([await use(read()), await use(missing)]).toEqual(['', '']);
  });

  it('is a note that names the file before all else', async () => {
    const { use, read, ask } = await live();
    await ask('record', { what: 'Rates have to match the ledger', ref: ['src/tax.ts'] });
    expect(await use(read('old/tax.ts'))).toBe('');
    expect(await use(read())).toMatch(/src\/tax.ts: a note of .* match the ledger.* \(carryon show personal:/);
  });
});

describe("the agent's tools", () => {
  it('cost a request little, and no more than at first where some can be deferred', async () => {
    const size = (tools) =>
      byteLength(
        JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))),
      );
    expect(size(await toolSpecs())).toBeLessThanOrEqual(5300);
    expect(JSON.stringify(await toolSpecs(['image']))).not.toMatch(/"(?:pattern|format|\$schema)"|\d{10}/);
    expect(size((await toolSpecs()).filter(({ deferred }) => !deferred))).toBeLessThanOrEqual(2779);
  });

  it("do not find carryon's own calls", async () => {
    const { ask } = await live({}, (transcript) =>
      transcript
        .tool('mcp__carryon__record', { what: 'Wombats dig at night' }, 'Recorded: Wombats dig at night')
        .tool('Bash', { command: 'cd /shop && carryon handoff --next "Feed the wombats"' }, 'Saved: wombats')
        .tool('mcp__carryon__write_handoff', { next: 'Brush the wombats' }, 'Saved')
        .tool('mcp__carryon__plan', { action: 'new', plan: 'Wombats' }, 'Made: wombats')
        .reply('The wombats are fed.'),
    );
    expect((await ask('search', { query: 'wombats', since: 'yesterday' })).match(/^- \w+ \(\w+/gm)).toEqual([
      expect.stringContaining('(reply'),
    ]);
  });

  it('answer each question without a secret that was learned after it was stored', async () => {
    const secret = `otter${randomBytes(6).toString('hex')}`;
    const content = `connect({ host: 'db', word: '${secret}' });\n`;
    const { world, ask } = await live({}, (transcript, world) =>
      transcript
        .reply(`I will connect with ${secret}.`)
        .tool('Write', { file_path: world.write('db.js', content), content })
        .tool('Bash', { command: 'make seed' }, `Error: the database refused ${secret}`, { error: true })
        .tool('Bash', { command: `./grant ${secret}` })
        .tool('Bash', { command: 'make seed' }),
    );
    world.write('.env', `DB_PASSWORD=${secret}\n`);
    await world.services.shields.of(await world.services.places.of(world.project), { thorough: true });
    const answers = [
      await ask('ask', { question: 'fixes', about: 'database refused' }),
      await ask('ask', { question: 'how', about: 'grant' }),
      await ask('ask', { question: 'why', about: 'db.js:1' }),
    ];
    for (const answer of answers) expect(answer).toContain('{{');
    expect(answers.join()).not.toContain(secret);
    expect(answers[2]).toContain('wrote it (Write');
    expect(await ask('timeline', { file: '.env:1' })).toContain('\n.env:1\ncarryon cannot tell');
  });
});
