import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { ActedSession } from './acted-session.ts';

it('scan and mask read UTF-16, mask keeps bytes that are not UTF-8, and what is not text is never called clean', () => {
  const scratch = new Scratch();
  const token = madeUpToken();
  const script = `# Café\r\n$t = "${token}" # é\r\n`;
  scratch.write('deploy.ps1', Buffer.from(`\uFEFF${script}`, 'utf16le'));
  scratch.write('data.bin', Buffer.from([0, 1, 2]));
  expect(scratch.carryon(['shield', 'scan', 'deploy.ps1']).stdout).toMatch(/^deploy\.ps1:2:7: github/);
  expect(scratch.carryon(['shield', 'scan', 'data.bin'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('could not be read as text'),
    stderr: expect.stringContaining('data.bin is not text'),
  });

  const mask = (input) =>
    execFileSync(process.execPath, [CLI, 'shield', 'mask'], { cwd: scratch.project, env: scratch.env, input });
  const masked = script.replace(token, String(mask(token)));
  expect(mask(Buffer.from(script, 'latin1'))).toEqual(Buffer.from(masked, 'latin1'));
  expect(String(mask(Buffer.from(`\uFEFF${script}`, 'utf16le')))).toBe(masked);
});

describe('scan', () => {
  it('reports places in each format, exits with 1, and never prints a secret', () => {
    const scratch = new Scratch();
    const token = madeUpToken();
    scratch.write(
      'src/my app.ts',
      `// é\r\nconst key = '${token}';\r\nconst fake = '${madeUpToken()}'; // carryon:allow\r\n`,
    );
    scratch.write('.env.example', 'TOKEN=your-token-here\n');
    scratch.write('photo.bin', randomBytes(50_000));
    const [text, json, sarif] = [[], ['--json'], ['--format', 'sarif']].map((args) =>
      scratch.carryon(['shield', 'scan', ...args]),
    );
    expect([text.status, json.status, sarif.status, JSON.stringify([text, json, sarif]).includes(token)]).toEqual([
      1,
      1,
      1,
      false,
    ]);
    expect(text.stdout).toMatch(/^src\/my app\.ts:2:14: github\S+ \{\{\w+\}\}\n1 finding\.\n$/);
    expect(JSON.parse(json.stdout).findings).toMatchObject([{ line: 2, column: 14, endColumn: 54 }]);
    expect(JSON.parse(sarif.stdout).runs[0].results[0].locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: 'src/my%20app.ts' },
      region: { startLine: 2, startColumn: 14, endColumn: 54 },
    });
  });

  it('reads standard input, leaves out what git ignores, and names a missing path', () => {
    const scratch = new Scratch();
    scratch.write('.gitignore', '.env\n');
    scratch.initRepository().write('.env', `TOKEN=${madeUpToken()}\n`);
    const statusOf = (path, input) => scratch.carryon(['shield', 'scan', path], { input }).status;
    expect([statusOf('.'), statusOf('.env'), statusOf('-', 'clean'), statusOf('-', madeUpToken())]).toEqual([
      0, 1, 0, 1,
    ]);
    expect(scratch.carryon(['shield', 'scan', 'nope']).stderr).toContain('no file or folder at nope');
  });
});

it('masks as a filter, lists the placeholder, and lets only the user allow it', () => {
  const scratch = new Scratch();
  const token = madeUpToken();
  const masked = () => scratch.carryon(['shield', 'mask'], { input: `a\r\n${token}\tb` }).stdout;
  const [, placeholder] = /^a\r\n(\{\{\w+\}\})\tb$/.exec(masked());
  expect(scratch.json(['shield', 'list']).secrets).toMatchObject([{ placeholder, allowed: false }]);

  expect(scratch.carryon(['shield', 'allow', placeholder], { env: { CLAUDE_CODE_SESSION_ID: 's' } }).status).toBe(1);
  expect(scratch.carryon(['shield', 'allow', token])).toMatchObject({
    status: 2,
    stderr: expect.not.stringContaining(token),
  });
  expect(masked()).toContain(placeholder);
  scratch.carryon(['shield', 'allow', placeholder]);
  expect(masked()).toContain(token);
  scratch.carryon(['shield', 'allow', placeholder, '--undo']);
  expect([masked().includes(placeholder), filesHolding(scratch.carryonHome, token)]).toEqual([true, []]);
});

it('lists the rules, and names the place in a broken pack', () => {
  const scratch = new Scratch();
  scratch.write('.carryon/rules/bad.json', '{\n  "rules": [{ "id": "x" }] }');
  const { status, stdout, stderr } = scratch.carryon(['shield', 'rules', '--json']);
  expect([status, JSON.parse(stdout).rules.length >= 250, stderr]).toEqual([
    1,
    true,
    expect.stringMatching(/bad\.json:2:\d+/),
  ]);
});

describe('old transcripts', () => {
  function withSecrets() {
    const scratch = new Scratch();
    const secrets = { shaped: madeUpToken(), inEnvFile: madeUpPassword(), namedLater: madeUpPassword() };
    scratch.write('.env', `WAREHOUSE=${secrets.inEnvFile}\n`);
    const save = (name, write) =>
      write(new Transcript(name, { cwd: scratch.project })).save(join(scratch.claudeDir, `projects/p/${name}.jsonl`));
    save('a', (transcript) =>
      transcript.user(`Try ${secrets.shaped} or ${secrets.inEnvFile} or ${secrets.namedLater}`),
    );
    save('b', (transcript) =>
      transcript
        .user('Look')
        .tool('Bash', { command: 'env' }, `HOME=/x\nDB_PASSWORD=${secrets.namedLater}\n${secrets.shaped}`),
    );
    const archived = () => ['a', 'b'].map((id) => scratch.carryon(['show', id, '--events', '--json']).stdout).join();
    return { scratch, secrets, save, archived };
  }

  it('are backfilled with no secret, whichever file gives it away', () => {
    const { scratch, secrets } = withSecrets();
    scratch.json(['ingest']);
    expect(Object.values(secrets).flatMap((secret) => filesHolding(scratch.carryonHome, secret))).toEqual([]);
    expect(scratch.json(['sessions']).sessions.map(({ title }) => title)).toContainEqual(
      expect.stringMatching(/^Try \S+\}\} or \S+\}\} or \S+\}\}$/),
    );
  });

  it('are scrubbed of what a new rule finds', () => {
    const { scratch, save, archived } = withSecrets();
    save('a', (transcript) => transcript.user('Use ticket acme-123456'));
    scratch.json(['ingest']);
    expect(archived()).toContain('acme-123456');
    scratch.write(join(scratch.carryonHome, 'rules/acme.yaml'), 'rules:\n  - id: acme\n    pattern: "acme-[0-9]{6}"\n');
    expect(archived()).not.toContain('acme-123456');
    scratch.json(['ingest']);
    expect(filesHolding(scratch.carryonHome, 'acme-123456')).toEqual([]);
  });

  it('are scrubbed by a process of its own, where a hook has no time for it', async () => {
    const { scratch, save } = withSecrets();
    save('a', (transcript) => {
      for (let line = 0; line < 20_000; line++) transcript.user(`Item ${line}`);
      return transcript.user('Use ticket acme-123456');
    });
    scratch.json(['ingest']);
    scratch.write(join(scratch.carryonHome, 'rules/acme.yaml'), 'rules:\n  - id: acme\n    pattern: "acme-[0-9]{6}"\n');
    expect(scratch.json(['search', '123456']).hits).toHaveLength(1);
    new ActedSession(scratch);
    const left = () => [scratch.json(['search', '123456']).hits, scratch.json(['status']).masking.isUnderWay];
    await expect.poll(left, { timeout: 50_000 }).toEqual([[], false]);
  });

  it('are audited: each secret once, by name and session, never by value', () => {
    const { scratch, secrets } = withSecrets();
    const [text, json] = [[], ['--json']].map((args) => scratch.carryon(['shield', 'audit', ...args]));
    expect(JSON.parse(json.stdout).secrets.map(({ sessions }) => sessions.join())).toEqual(['a,b', 'a', 'b']);
    expect([text.status, text.stdout.includes('DB_PASSWORD={{')]).toEqual([1, true]);
    for (const secret of Object.values(secrets)) expect(text.stdout + json.stdout).not.toContain(secret.slice(-8));
  });
});
