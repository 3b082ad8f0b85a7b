import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PROTOCOL_VERSION } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpPassword, madeUpToken, randomText } from '../../../test-support/secrets.ts';
import { Dispatcher, findHome, Shields } from '../src/index.ts';
import { World } from './world.ts';

const ALL = ['inject', 'notify', 'rewrite', 'deny', 'ask'];

/** A new engine process, as far as its state goes. */
function engineIn(scratch, { cwd = scratch.project, effects = ALL, background = async () => [] } = {}) {
  const shields = new Shields(findHome(scratch.env), scratch.env);
  const dispatcher = new Dispatcher(
    { protocol: PROTOCOL_VERSION, harness: 'test', mode: 'test', cwd, effects },
    { shields, background },
  );
  const session = { id: 's', transcript: '', cwd, attended: true };
  const send = (event) => dispatcher.dispatch({ session, ...event });
  const after = (all, value) => all.find(({ type }) => type === 'rewrite')?.value ?? value;
  return {
    send,
    mask: async (value) => after(await dispatcher.dispatch({ type: 'content', source: 'test', value }), value),
    async read(path, value) {
      const action = { type: 'read', paths: [join(cwd, path)] };
      return after(await send({ type: 'tool-result', tool: 'Read', outcome: 'ok', action, value }), value);
    },
    write: (content, path = 'out') =>
      send({
        type: 'tool-call',
        tool: 'Write',
        input: { content },
        action: { type: 'edit', paths: [join(cwd, path)] },
      }),
    notices: async () =>
      (await send({ type: 'prompt', text: 'hi' })).flatMap(({ type, text }) => (type === 'notify' ? text : [])),
  };
}

describe('placeholders', () => {
  it('are the same in a later process, and resolve only in the project that made them', async () => {
    const scratch = new Scratch();
    const token = madeUpToken();
    const placeholder = await engineIn(scratch).mask(token);
    expect(await engineIn(scratch).mask(token)).toBe(placeholder);
    expect(await engineIn(scratch).write(placeholder)).toEqual([{ type: 'rewrite', value: { content: token } }]);
    expect(await engineIn(scratch, { cwd: scratch.home }).write(placeholder)).toMatchObject([{ type: 'deny' }]);
  });

  it("still resolve after the project's first commit", async () => {
    const scratch = new Scratch();
    const placeholder = await engineIn(scratch).mask(madeUpToken());
    expect(await engineIn(scratch.initRepository()).write(placeholder)).toMatchObject([{ type: 'rewrite' }]);
  });

  it('are left as text where the file already holds them', async () => {
    const scratch = new Scratch();
    scratch.write('guide.md', 'It looks like {{GITHUB_TOKEN_1a2b3c4d}}.');
    expect(await engineIn(scratch).write('As in {{GITHUB_TOKEN_1a2b3c4d}}', 'guide.md')).toEqual([]);
  });

  it('that the adapter made by itself resolve once it has reported them', async () => {
    const engine = engineIn(new Scratch());
    await engine.send({
      type: 'masked',
      secrets: [{ placeholder: '{{SECRET_00000001}}', value: 'abcd', ruleId: 'x' }],
    });
    expect(await engine.write('{{SECRET_00000001}}')).toEqual([{ type: 'rewrite', value: { content: 'abcd' } }]);
  });
});

describe('known values', () => {
  it('come from the environment and from secret files, also those written in mid-session', async () => {
    const scratch = new Scratch();
    const [inEnv, nested, later] = [madeUpPassword(), madeUpPassword(), madeUpPassword()];
    scratch.env.SHOP_API_KEY = inEnv;
    scratch.write('services/api/.env', `WAREHOUSE=${nested}\nHOST=localhost\n`);
    const engine = engineIn(scratch);
    expect(await engine.mask(`${inEnv} ${nested} ${later} localhost`)).toMatch(
      new RegExp(`^\\S+}} \\S+}} ${later} localhost$`),
    );
    scratch.write('.env', `DOOR=${later}\n`);
    expect(await engine.mask(later)).not.toBe(later);
  });

  it('are scrubbed from the archive once they are learned', async () => {
    const world = await World.create();
    const secret = madeUpPassword();
    const harness = await world.launch();
    await harness.turn(`Connect with ${secret} please`);
    await harness.compact();
    const { store } = world.services.archive;
    const stored = async () =>
      JSON.stringify([
        await store.events(harness.id, { limit: 9 }),
        await store.handoff(harness.id),
        await store.receipts({}),
      ]);
    expect(await stored()).toContain(secret);

    world.write('config/.env', `WAREHOUSE=${secret}\n`);
    await harness.turn('And now go on');
    await expect.poll(stored, { timeout: 30_000 }).not.toContain(secret);
    await expect.poll(() => filesHolding(world.carryonHome, secret), { timeout: 30_000 }).toEqual([]);
  });
});

it('shows a secret file behind a link as a secret file', async () => {
  const scratch = new Scratch();
  const text = `DOOR=z7${randomText(5)}`;
  symlinkSync(scratch.write('.env', text), join(scratch.project, 'notes.txt'));
  expect(await engineIn(scratch).read('notes.txt', { content: text })).toEqual({
    content: expect.stringMatching(/^DOOR=\{\{/),
  });
});

describe("a repository's settings", () => {
  it('tighten the shield at once', async () => {
    const scratch = new Scratch();
    const engine = engineIn(scratch);
    const ticket = `acme-${randomText(12)}`;
    expect(await engine.mask(ticket)).toBe(ticket);
    scratch.write('.carryon/rules/acme.yaml', 'rules:\n  - id: acme\n    pattern: "acme-[A-Za-z0-9]{12}"\n');
    expect(await engine.mask(ticket)).toMatch(/^\{\{ACME_/);
  });

  it('loosen it only while they are as the user trusted them', async () => {
    const scratch = new Scratch();
    const [fixture, commented] = [() => madeUpToken(), () => `${madeUpToken()} # carryon:allow`];
    const passes = async () => {
      const [engine, a, b] = [engineIn(scratch), fixture(), commented()];
      return [(await engine.mask(await engine.read('fixtures/a.txt', a))) === a, (await engine.mask(b)) === b];
    };
    scratch.write('.carryon/shieldignore', 'fixtures/\n');
    expect(await engineIn(scratch).notices()).toEqual([expect.stringContaining('carryon shield trust')]);
    expect(await passes()).toEqual([false, false]);
    scratch.carryon(['shield', 'trust']);
    expect(await passes()).toEqual([true, true]);
    scratch.write('.carryon/shieldignore', 'fixtures/\n.env\n');
    expect(await passes()).toEqual([false, false]);
  });
});

describe('when something is broken, the shield stays on and the user is told once:', () => {
  async function expectStrict(scratch, notice, token = madeUpToken()) {
    expect(await engineIn(scratch).mask(token)).toMatch(/^\{\{GITHUB/);
    expect([await engineIn(scratch).notices(), await engineIn(scratch).notices()]).toEqual([
      [expect.stringMatching(notice)],
      [],
    ]);
  }

  it('a rule pack', async () => {
    const scratch = new Scratch();
    scratch.write('.carryon/rules/bad.yaml', 'rules:\n  - id: slow\n    pattern: "(a+)+b"\n');
    await expectStrict(scratch, /bad\.yaml:3:\d+/);
  });

  it('the config, which also voids allowances', async () => {
    const scratch = new Scratch();
    const token = madeUpToken();
    scratch.carryon(['shield', 'allow', await engineIn(scratch).mask(token)]);
    expect(await engineIn(scratch).mask(token)).toBe(token);
    scratch.write(join(scratch.carryonHome, 'config.json'), '{ "shield": { "prompts": "maybe" } }');
    await expectStrict(scratch, /shield\.prompts/, token);
  });

  it("the vault's key, which is not replaced", async () => {
    const scratch = new Scratch();
    await engineIn(scratch).mask(madeUpToken());
    rmSync(join(scratch.carryonHome, 'vault/key'));
    await expectStrict(scratch, /key .* is missing/);
    expect(await engineIn(scratch).read('.env', 'A=b')).toContain('withheld');
  });

  it("carryon's own folder", async () => {
    const scratch = new Scratch();
    scratch.write(scratch.carryonHome, 'a file where the folder should be');
    await expectStrict(scratch, /is a file, not a folder/);
  });
});

it('keeps a refused prompt from the rest of the engine, and reports an effect that the adapter lacks', async () => {
  const seen = [];
  const background = async (_, event) => seen.push(event.text) && [{ type: 'inject', text: 'history' }];
  const engine = engineIn(new Scratch(), { effects: ['notify', 'deny'], background });
  expect(await engine.send({ type: 'prompt', text: madeUpToken() })).toMatchObject([{ type: 'deny' }]);
  expect([await engine.notices(), seen]).toEqual([[expect.stringContaining('cannot carry out "inject"')], ['hi']]);
});

describe('an ordinary set-up', () => {
  it("never masks the project's folder, a path or a commit, even where the first release learned them", async () => {
    const scratch = new Scratch();
    scratch.write('Report2024Final.xlsx', '');
    const commit = scratch.initRepository().git('rev-parse', 'HEAD');
    const harmless = [
      '/mnt/c/Users/alice/code/shop',
      commit,
      commit.slice(0, 14),
      'Report2024Final.xlsx',
      'SHOP-12-NewCheckout',
    ];
    scratch.git('branch', 'SHOP-12-NewCheckout');
    const secret = madeUpPassword();
    const learned = [...harmless, secret].map((value, index) => ({
      placeholder: `{{SECRET_0000000${index}}}`,
      value,
      ruleId: 'secret-file',
    }));
    await engineIn(scratch).send({ type: 'masked', secrets: learned });
    scratch.env.PWD = harmless[0];
    scratch.write('.env', `BUILD=${commit}\n`);

    const engine = engineIn(scratch);
    expect(await engine.mask(harmless)).toEqual(harmless);
    expect(await engine.mask(secret)).not.toBe(secret);
    expect(await engine.write('{{SECRET_00000001}}')).toEqual([{ type: 'rewrite', value: { content: commit } }]);
  });

  it.each([
    ['Latin-1', (text) => Buffer.from(text, 'latin1')],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('learns from a secret file in %s', async (_, encode) => {
    const scratch = new Scratch();
    const secret = madeUpPassword();
    scratch.write('.env', encode(`# Café\r\nDOOR=${secret}\r\n`));
    const engine = engineIn(scratch);
    expect([await engine.mask(secret), await engine.notices()]).toEqual([expect.stringMatching(/^\{\{/), []]);
  });

  it('names a secret file that is not text', async () => {
    const scratch = new Scratch();
    scratch.write('.env', Buffer.from('DOOR=sesame', 'utf16le'));
    expect(await engineIn(scratch).notices()).toEqual([expect.stringMatching(/\.env are not known.+not text/)]);
  });

  it('masks the old values of a secret file in a later process, until the file is exempted', async () => {
    const scratch = new Scratch();
    const old = `${madeUpPassword()} ADMIN_PIN=48213907`;
    scratch.write('.env', `DOOR=${old.replace(' ', '\n')}\n`);
    await engineIn(scratch).notices();
    scratch.write('.env', 'DOOR=\n');
    expect(await engineIn(scratch).mask(old)).toMatch(/^\{\{\w+\}\} ADMIN_PIN=\{\{\w+\}\}$/);
    scratch.write(join(scratch.carryonHome, 'shieldignore'), '.env\n');
    expect(await engineIn(scratch).mask(old)).toBe(old);
  });

  it("restores a value without its file's escapes in a later process", async () => {
    const scratch = new Scratch();
    const line = `DB_PASSWORD="Ab3\\"${randomText(8)}\\$"`;
    const [placeholder] = (await engineIn(scratch).read('../home/.env', line)).match(/\{\{\w+\}\}/);
    const content = line.slice(13, -1).replaceAll('\\', '');
    expect(await engineIn(scratch).write(placeholder)).toEqual([{ type: 'rewrite', value: { content } }]);
  });
});
