import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { filesHolding, madeUpPassword, madeUpToken, randomText } from '../test-support/secrets.ts';
import { Claude } from './rig/claude.ts';
import { bash, call, demoServer, leaks, placeholderOf, readIn, strayNotices } from './rig/steps.ts';

/** A project whose .env has a token, a password of no special shape, and one too short to be recognised elsewhere. */
async function withEnvFile(mode) {
  const claude = await Claude.create(mode);
  const secrets = { token: madeUpToken(), password: madeUpPassword(), short: `z7${randomText(6)}` };
  const envText = `TOKEN=${secrets.token}\nWAREHOUSE=${secrets.password}\nDOOR=${secrets.short}\nPORT=3000\n`;
  const file_path = claude.write('.env', envText);
  return { claude, secrets, envText, readEnv: call('Read', { file_path }), file_path };
}

const saveToken = (request) => bash(`printf %s ${placeholderOf(request, 'TOKEN')} | tee saved.txt`);

describe.each(['mod', 'hooks'])('on the %s', (mode) => {
  it('shows a secret file by its names, masks its values elsewhere, and writes the real ones', async () => {
    const { claude, secrets, envText, readEnv } = await withEnvFile(mode);
    claude.write('server.log', `connecting with ${secrets.password} now\n`);
    const requests = await claude.headless('Copy the settings for staging', [
      bash('cat server.log'),
      readEnv,
      bash('cat .env'),
      (request) => {
        const content = `${['TOKEN', 'WAREHOUSE', 'DOOR'].map((name) => `${name}=${placeholderOf(request, name)}\n`).join('')}PORT=3000\n`;
        return call('Write', { file_path: join(claude.project, 'staging.env'), content });
      },
      call('Write', { file_path: join(claude.project, 'other.env'), content: 'KEY={{GITHUB_TOKEN_00000000}}\n' }),
    ]);
    expect(requests.at(-1).text).toContain('PORT=3000');
    expect(readIn(claude, 'staging.env')).toBe(envText);
    expect(existsSync(join(claude.project, 'other.env'))).toBe(false);
    expect(requests.at(-1).text).toContain('{{GITHUB_TOKEN_00000000}} is not known in this project');
    expect(leaks(claude, secrets)).toEqual([]);
  });

  it('withholds a key store, with the reason', async () => {
    const claude = await Claude.create(mode);
    const secret = madeUpPassword();
    claude.write('release.keystore', secret);
    const requests = await claude.headless('Look at the key store', [bash('cat release.keystore')]);
    expect(requests.at(-1).text).toContain('carryon withheld this');
    expect(leaks(claude, { secret })).toEqual([]);
  });

  it('runs no command with a real secret when nobody can agree to it', async () => {
    const { claude, secrets, readEnv } = await withEnvFile(mode);
    await claude.headless('Save the token', [readEnv, saveToken]);
    expect(existsSync(join(claude.project, 'saved.txt'))).toBe(false);
    expect(leaks(claude, secrets)).toEqual([]);
  });

  it('blocks a prompt that holds a secret: always on the hooks, and on the mod if told to', async () => {
    const claude = await Claude.create(mode);
    if (mode === 'mod') claude.write(join(claude.carryonHome, 'config.json'), '{ "shield": { "prompts": "block" } }');
    const secret = madeUpToken();
    const terminal = await claude.open();
    await terminal.type(`Try ${secret} instead`);
    await terminal.waitFor('this prompt was not sent');
    await terminal.press('C-u');
    await claude.turn(terminal, 'Never mind that one then');
    expect(leaks(claude, { secret })).toEqual([]);
  });
});

it('on the hooks, tells the user of a secret that a failing command showed, and of those that were masked', async () => {
  const { claude } = await withEnvFile('hooks');
  const terminal = await claude.open();
  await claude.turn(terminal, 'Check the settings', [bash('cat .env; exit 1'), bash('cat .env'), bash('true')]);
  expect(terminal.screen()).toContain('which the fallback hooks cannot mask');
  await terminal.waitFor(/carryon: \d+ secrets were masked/);
  expect(strayNotices(claude)).toEqual([]);
});

it('masks a prompt and says so, and keeps a mentioned secret file and a failed edit from showing values', async () => {
  const { claude, secrets, readEnv, file_path } = await withEnvFile('mod');
  const terminal = await claude.open();
  const requests = await claude.turn(terminal, `See @.env and try ${secrets.token} ok`, [
    readEnv,
    (request) => call('Edit', { file_path, old_string: `NO_SUCH=${placeholderOf(request, 'DOOR')}`, new_string: 'x' }),
  ]);
  expect(terminal.screen()).toContain('Your prompt held a secret');
  expect(requests[0].text).toContain('is a secret file, so it was not attached');
  expect(requests.at(-1).text).toMatch(/not found[\s\S]*NO_SUCH=\{\{/);
  expect(leaks(claude, secrets)).toEqual([]);
});

it('keeps the lines of a private key in place, also in a partial read and an edit', async () => {
  const claude = await Claude.create('mod');
  const pem = execFileSync('openssl', ['genrsa', '2048'], { encoding: 'utf8', stdio: 'pipe' });
  const file_path = claude.write('notes.txt', `${pem}the last line\n`);
  const lines = pem.trim().split('\n');
  const requests = await claude.headless('Tidy the notes', [
    call('Read', { file_path, offset: 6, limit: 5 }),
    call('Read', { file_path }),
    (request) => {
      const old_string = /(\{\{\w+\}\})\n\d+\t(-----END[^\n]+)/.exec(request.text).slice(1).join('\n');
      return call('Edit', { file_path, old_string, new_string: `${old_string}\nadded` });
    },
  ]);
  expect(requests.at(-1).text).toContain(`${lines.length + 1}\tthe last line`);
  expect(readIn(claude, 'notes.txt')).toBe(`${pem}added\nthe last line\n`);
  expect(leaks(claude, Object.fromEntries(lines.slice(1, -2).entries()))).toEqual([]);
});

describe('consent', () => {
  const RULE_OFFER = /don.t ask again|always allow/i;

  /** Has the agent hand the token to a script, and waits for the client's dialog. */
  async function untilAsked(claude, permissions, argument) {
    const readEnv = call('Read', { file_path: join(claude.project, '.env') });
    claude.write('save.sh', 'printf %s "$1" > saved.txt\n');
    // The client lets only an ordinary user bypass permissions.
    const terminal = await claude.open([], { permissions, asOrdinaryUser: permissions.includes('bypassPermissions') });
    claude.model.script([readEnv, (request) => bash(`sh save.sh ${argument(request)}`), { text: 'It is saved.' }]);
    await terminal.type('Save the token');
    // The scripted model does not answer auto mode's server-side check, so the client says that it will ask instead.
    if (permissions.includes('auto')) await terminal.answer('enter to stay in auto mode');
    await terminal.waitFor('Do you want to proceed?');
    return terminal;
  }

  it("is needed because the client's own dialog offers to save the command as a rule", async () => {
    const { claude } = await withEnvFile('mod');
    expect((await untilAsked(claude, ['--permission-mode', 'default'], () => 'plain')).screen()).toMatch(RULE_OFFER);
  });

  it.each([['default'], ['acceptEdits', '--allowedTools', 'Bash'], ['auto'], ['bypassPermissions']])(
    'is asked for in %s mode, with no such offer',
    async (...mode) => {
      const { claude, secrets } = await withEnvFile('mod');
      claude.write(join(claude.claudeDir, 'settings.json'), '{ "skipDangerousModePermissionPrompt": true }');
      const terminal = await untilAsked(claude, ['--permission-mode', ...mode], (request) =>
        placeholderOf(request, 'TOKEN'),
      );
      await terminal.waitFor('gives the real value of {{');
      expect(terminal.screen()).not.toMatch(RULE_OFFER);
      expect(existsSync(join(claude.project, 'saved.txt'))).toBe(false);
      // In auto mode the first choice is No, and an early key takes the dialog back to it.
      await terminal.answer('Do you want to proceed?', (screen) => (/❯ (?:1\. )?Yes/.test(screen) ? 'Enter' : 'Down'));
      await claude.waitForEnd(terminal, 'It is saved.');
      expect(readIn(claude, 'saved.txt')).toBe(secrets.token);
      expect(filesHolding(claude.project, secrets.token).sort()).toEqual(['.env', 'saved.txt']);
      expect(leaks(claude, secrets)).toEqual([]);
    },
  );
});

it('gives a secret to a granted program or server unasked, to no other, and only where permissions allow', async () => {
  const { claude, secrets, readEnv } = await withEnvFile('mod');
  const placeholder = claude.carryon(['shield', 'mask'], { input: secrets.token }).stdout;
  for (const program of ['printf', 'mcp:demo']) claude.carryon(['shield', 'grant', placeholder, program]);

  await claude.headless('Save the token', [readEnv, saveToken], ['--allowedTools', 'Read']);
  expect(existsSync(join(claude.project, 'saved.txt'))).toBe(false);

  const steps = [
    readEnv,
    saveToken,
    bash(`echo ${placeholder} | tee echoed.txt`),
    call('mcp__demo__send', { key: placeholder }),
  ];
  await claude.headless('Save the token', steps, [...demoServer(claude), '--allowedTools', 'Read,Bash,mcp__demo']);
  expect(readIn(claude, 'saved.txt')).toBe(secrets.token);
  expect(readIn(claude, 'mcp-sent.txt')).toContain(secrets.token);
  expect(existsSync(join(claude.project, 'echoed.txt'))).toBe(false);
  expect(leaks(claude, secrets)).toEqual([]);
});

it('masks the page in the side request that WebFetch makes', async () => {
  const claude = await Claude.create('mod');
  const secret = madeUpToken();
  const [key, cert] = [join(claude.root, 'key'), join(claude.root, 'cert')];
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'pipe',
  });
  const page = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    response.setHeader('content-type', 'text/html').end(`<p>The deploy token is ${secret} for now.</p>`),
  );
  await once(page.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void page.close());
  claude.env.NODE_EXTRA_CA_CERTS = cert;
  claude.write(join(claude.claudeDir, 'settings.json'), '{ "skipWebFetchPreflight": true }');

  const fetch = call('WebFetch', { url: `https://127.0.0.1:${page.address().port}/`, prompt: 'Sum it up' });
  await claude.headless(
    'Read the page',
    [call('ToolSearch', { query: 'select:WebFetch' }), fetch],
    ['--allowedTools', 'WebFetch'],
  );
  expect(
    claude.model.requests.find(({ kind, text }) => kind === 'side' && text.includes('The deploy token is {{')),
  ).toBeDefined();
  expect(leaks(claude, { secret })).toEqual([]);
});
