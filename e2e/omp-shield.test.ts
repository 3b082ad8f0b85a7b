import { generateKeyPairSync, hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { madeUpPassword, madeUpToken } from '../test-support/secrets.ts';
import { editLine, lastResult, Omp, read, shell, write } from './rig/omp.ts';
import { call, demoServer, leaks, placeholderOf, readIn, seen } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const PLACEHOLDER = /\{\{GITHUB_TOKEN_\w{8}\}\}/;
const tokens = (...names) => Object.fromEntries(names.map((name) => [name, madeUpToken()]));
const sessionText = (omp) =>
  omp
    .sessionFiles()
    .map((path) => readFileSync(path, 'utf8'))
    .join('');
const count = (request) => new Set(request.raw.match(new RegExp(PLACEHOLDER, 'g'))).size;

function addDemoServer(omp, name = 'demo') {
  const [, config] = demoServer(omp);
  omp.write(join(omp.agentDir, 'mcp.json'), readFileSync(config, 'utf8').replace('"demo":', `"${name}":`));
}

describe('paths to the model', () => {
  it('masks a typed prompt, its title, a mention, ! output and the instructions', async () => {
    const omp = await Omp.create();
    const secrets = { ...tokens('typed', 'mentioned', 'printed', 'instructed'), short: 'tiny-pw7' };
    omp.write('notes.txt', `Use ${secrets.mentioned}`);
    omp.write('.env', `SMTP=${secrets.short}\n`);
    omp.write('out.txt', secrets.printed);
    omp.write('AGENTS.md', `Deploy with ${secrets.instructed}`);
    const terminal = await omp.open();
    await omp.turn(terminal, `Please fix the login with ${secrets.typed} today`);
    expect(terminal.screen()).toContain('Your prompt held a secret');
    await terminal.type('!cat out.txt');
    await terminal.waitFor(secrets.printed);
    const [last] = await omp.turn(terminal, 'See @notes.txt and @.env please');

    expect([count(last), last.text.includes('.env is a secret file')]).toEqual([4, true]);
    const title = await until(
      () => omp.model.requests.find(({ kind }) => kind === 'side'),
      () => 'No title was asked for.',
    );
    expect(title.text).toMatch(PLACEHOLDER);
    await omp.exit(terminal);
    expect(leaks(omp, secrets)).toEqual([]);
  });

  it('masks the title made from a prompt given as an argument, or from the conversation', async () => {
    const omp = await Omp.create();
    const secrets = tokens('argument', 'attached');
    omp.write('brief.md', `Deploy with ${secrets.attached}`);
    omp.model.script([call('todo', { op: 'init', list: [{ phase: 'Login', items: ['Fix it'] }] })]);
    const terminal = await omp.open(['@brief.md', `Please fix the login with ${secrets.argument} today`]);
    const titles = () => omp.model.requests.filter(({ kind }) => kind === 'side');
    await until(
      () => titles().length === 2,
      () => terminal.screen(),
    );
    expect([titles().map(({ text }) => PLACEHOLDER.test(text)), leaks(omp, secrets)]).toEqual([[true, true], []]);
  });

  it('masks what is left of a secret where grep cuts its line', async () => {
    const omp = await Omp.create();
    const token = madeUpToken();
    omp.write('.env', `TOKEN=${token}\n`);
    omp.write('long.txt', `needle ${'word '.repeat(95)}${token}\n`);
    const [, { raw }] = await omp.headless('Find it', [call('grep', { pattern: 'needle' })]);
    expect([raw.includes('word word {{'), raw.includes(token.slice(0, 16))]).toEqual([true, false]);
  });

  it('masks a headless prompt, failing commands, spilled output, MCP results and subagents', async () => {
    const omp = await Omp.create();
    const secrets = tokens('prompt', 'failed', 'spilled', 'served', 'refused', 'delegated');
    for (const name of ['failed', 'spilled', 'delegated']) omp.write(`${name}.txt`, `${secrets[name]}\n`);
    omp.write('mcp-get.txt', secrets.served);
    omp.write('mcp-fail.txt', secrets.refused);
    addDemoServer(omp);
    omp.model.script([read('delegated.txt'), (request) => call('yield', { data: lastResult(request) })], 'Look it up');
    const requests = await omp.headless(`Log in with ${secrets.prompt}`, [
      shell('cat failed.txt; exit 3'),
      shell('seq 20000; cat spilled.txt; echo overflowed; seq 20001 40000'),
      (request) => call('grep', { pattern: 'ghp', path: seen(request, /(artifact:\/\/\d+)/) }),
      write('xd://mcp__demo_get', '{}'),
      write('xd://mcp__demo_fail', '{}'),
      call('task', { context: 'A shop.', tasks: [{ name: 'Reader', task: 'Look it up' }] }),
    ]);
    expect(count(requests.at(-1))).toBe(6);
    expect(leaks(omp, secrets)).toEqual([]);
    expect(omp.json(['search', 'overflowed', '--kind', 'result']).hits).not.toEqual([]);
  });

  /** Says `word` in a long conversation, compacts that, and returns the next request. */
  async function compactAfter(omp, word, command = 'compact') {
    const rpc = await omp.connect();
    const filler = 'Some ordinary words about the shop. '.repeat(400);
    for (let round = 0; round < 12; round++) await rpc.turn(`Note ${round}: ${word}. ${filler}`);
    await rpc.send(command);
    const [next] = await rpc.turn('Carry on');
    await rpc.close();
    return next;
  }
  const compacting = (method) => ({ compaction: { keepRecentTokens: 10, methodOrder: [method] } });

  it.each(['soft', 'handoff'])('masks the history before %s compaction', async (method) => {
    const omp = await Omp.create({ config: compacting(method) });
    const secrets = tokens('prompt', 'instructed');
    omp.write('AGENTS.md', `Deploy with ${secrets.instructed}`);
    await compactAfter(omp, secrets.prompt, method === 'handoff' ? 'handoff' : 'compact');
    expect(omp.model.requests.find(({ kind }) => kind === 'compaction').text).toMatch(PLACEHOLDER);
    expect(leaks(omp, secrets)).toEqual([]);
  });

  it("masks the history and the instructions before the provider's own compaction, straight after a resume too", async () => {
    const omp = await Omp.create({ config: compacting('remote'), compactsItself: true });
    const secrets = tokens('prompt', 'instructed');
    omp.write('AGENTS.md', `Deploy with ${secrets.instructed}`);
    await omp.headless(`Log in with ${secrets.prompt}`, [shell('true'), { text: 'Done.', contextTokens: 80_000 }]);
    await (await omp.connect('--continue')).send('compact');
    const request = omp.model.requests.find(({ body }) => body.context_management?.edits.at(-1).pause_after_compaction);
    expect([leaks(omp, secrets), count(request)]).toEqual([[], 2]);
  });

  it('masks the history before snapcompact draws it: the images are those of its placeholder', async () => {
    const omp = await Omp.create({ config: compacting('snapcompact'), seesImages: true });
    const token = madeUpToken();
    const images = async (word) => {
      const { raw } = await compactAfter(omp, word);
      return [...raw.matchAll(/"data":"([^"]+)"/g)].map(([, data]) => hash('sha256', data));
    };
    const ofSecret = await images(token);
    const [placeholder] = PLACEHOLDER.exec(omp.mainRequests()[0].text);
    for (const word of [placeholder, 'another word']) {
      omp.carryon(['forget', '--baton']);
      expect(isDeepStrictEqual(await images(word), ofSecret)).toBe(word === placeholder);
    }
    expect(leaks(omp, { token })).toEqual([]);
  });

  it('masks a branch before it is summarised, and leaves that branch out of the baton', async () => {
    const omp = await Omp.create();
    const secrets = tokens('prompt');
    const back =
      "export default (pi) => pi.registerCommand('back', { handler: (id, ctx) => ctx.navigateTree(id, { summarize: true }) });";
    const rpc = await omp.connect('-e', omp.write('../back.js', back));
    await rpc.turn('Store prices as integer cents, everywhere');
    await rpc.turn(`Try floats instead, with ${secrets.prompt}`, [write('floats.ts')]);
    await rpc.send('prompt', { message: `/back ${omp.entryOf('Try floats').parentId}` });
    await until(
      () => sessionText(omp).includes('"branch_summary"'),
      () => sessionText(omp),
    );
    await rpc.close();
    expect(omp.model.requests.at(-1).text).toMatch(PLACEHOLDER);
    expect(leaks(omp, secrets)).toEqual([]);
    const baton = omp.carryon(['replay', '--print']).stdout;
    expect([baton.includes('integer cents'), baton.includes('floats')]).toEqual([true, false]);
  });

  it('leaves signed thinking, and messages already sent, as they were', async () => {
    const omp = await Omp.create({ thinks: true });
    const [password, thought] = [madeUpPassword(), `I wonder about ${madeUpToken()}`];
    const rpc = await omp.connect();
    const [, before] = await rpc.turn(`Is ${password} a good name?`, [shell('true', { thinking: thought })]);
    omp.write('settings.txt', `db_password = "${password}"\n`);
    const after = (await rpc.turn('Look at the settings', [read('settings.txt')])).at(-1);

    expect(lastResult(after)).toMatch(/db_password = "\{\{SECRET_\w+\}\}"/);
    const sent = ({ body }) =>
      JSON.stringify(body.messages.slice(0, 3), (key, value) => (key === 'cache_control' ? undefined : value));
    expect(sent(after)).toBe(sent(before));
    expect(sent(after)).toContain(JSON.stringify({ type: 'thinking', thinking: thought }).slice(0, -1));
  });

  it('blocks a prompt that holds a secret if told to, in the terminal and headless', async () => {
    const omp = await Omp.create();
    omp.carryon(['config', 'set', 'shield.prompts', 'block']);
    const terminal = await omp.open();
    await terminal.type(`Use ${madeUpToken()} to log in`);
    await terminal.waitFor('this prompt was not sent');
    await (await omp.open(['--no-title', `Use ${madeUpToken()} to log in`])).waitFor('this prompt was not sent');
    const { stderr } = await omp.run('-p', `Use ${madeUpToken()} to log in`).catch((failure) => failure);
    expect([stderr.includes('this prompt was not sent'), omp.model.requests]).toEqual([true, []]);
  });
});

describe('placeholders', () => {
  it('round-trip through edits of masked lines, and their values stay out of the session file', async () => {
    const omp = await Omp.create();
    const secrets = { token: madeUpToken(), short: 'hunter2x', neighbour: 'abc9xyz' };
    omp.write('.env', `PORT=3000\nDB_PASSWORD=${secrets.short}\nTOKEN=${secrets.token}\nOTHER=${secrets.neighbour}\n`);
    const requests = await omp.headless('Rename the variables', [
      read('.env:1-3'),
      editLine(2, (line) => line.replace('DB_', 'PG_')),
      editLine(3, (line) => `API_${line}`),
      call('edit', { input: '[.env#0000]\nPUT 3.=3:\n+k=x\n' }),
      call('grep', { pattern: 'OTHER', gitignore: false }),
      (request) => write('copy.txt', placeholderOf(request, 'API_TOKEN')),
      write('wrong.txt', '{{GITHUB_TOKEN_00000000}}'),
    ]);
    expect(readIn(omp, '.env')).toBe(
      `PORT=3000\nPG_PASSWORD=${secrets.short}\nAPI_TOKEN=${secrets.token}\nOTHER=${secrets.neighbour}\n`,
    );
    expect([readIn(omp, 'copy.txt'), existsSync(join(omp.project, 'wrong.txt'))]).toEqual([secrets.token, false]);
    expect(lastResult(requests[1])).toMatch(/^\[\.env#\w{4}\]\n1:PORT=3000\n2:DB_PASSWORD=\{\{SECRET_/);
    expect(lastResult(requests[4])).toMatch(/^Edit rejected[\s\S]*4:OTHER=\{\{SECRET_/);
    expect(lastResult(requests.at(-1))).toContain('is not known in this project');
    expect(leaks(omp, { token: secrets.token, short: secrets.short, neighbour: secrets.neighbour })).toEqual([]);
    expect([secrets.token, secrets.short].filter((value) => sessionText(omp).includes(value))).toEqual([]);
  });

  it.each([
    ['replace', (old) => ({ path: 'app.conf', old_string: old, new_string: `api_${old}` })],
    ['patch', (old) => ({ path: 'app.conf', edits: [{ op: 'update', diff: `@@\n-${old}\n+api_${old}\n` }] })],
    [
      'apply_patch',
      (old) => ({ input: `*** Begin Patch\n*** Update File: app.conf\n@@\n-${old}\n+api_${old}\n*** End Patch\n` }),
    ],
  ])("round-trip in omp's %s mode of editing", async (mode, edit) => {
    const omp = await Omp.create({ config: { edit: { mode } } });
    const token = madeUpToken();
    omp.write('app.conf', `port=1\ntoken=${token}\n`);
    await omp.headless('Rename the setting', [
      read('app.conf'),
      (request) => call('edit', edit(`token=${placeholderOf(request, 'token')}`)),
    ]);
    expect([readIn(omp, 'app.conf'), sessionText(omp).includes(token)]).toEqual([
      `port=1\napi_token=${token}\n`,
      false,
    ]);
    expect(omp.carryon(['replay', '--print']).stdout).toContain('## Files edited\n- app.conf');
  });

  it('round-trip through ast_edit, which is called as a device', async () => {
    const omp = await Omp.create();
    const token = madeUpToken();
    omp.write('app.js', `login("${token}");\n`);
    await omp.headless('Rename the call', [
      read('app.js'),
      (request) => {
        const ops = [{ pat: 'login($A)', out: `signIn("${PLACEHOLDER.exec(request.text)}", 2)` }];
        return write('xd://ast_edit', JSON.stringify({ ops, paths: ['app.js'] }));
      },
      write('xd://resolve', 'Apply it'),
    ]);
    expect([readIn(omp, 'app.js'), sessionText(omp).includes(token)]).toEqual([`signIn("${token}", 2);\n`, false]);
    expect([leaks(omp, { token }), omp.carryon(['replay', '--print']).stdout]).toEqual([
      [],
      expect.stringContaining('## Files edited\n- app.js'),
    ]);
  });

  it('keep the lines of a private key in place, so that an edit below it lands', async () => {
    const omp = await Omp.create();
    const key = generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
    const lines = key.trim().split('\n');
    omp.write('deploy.txt', `${key}host=old\n`);
    await omp.headless('Change the host', [
      read('deploy.txt'),
      editLine(lines.length + 1, (line) => line.replace('old', 'new')),
    ]);
    expect(readIn(omp, 'deploy.txt')).toBe(`${key}host=new\n`);
    expect(leaks(omp, { ...lines.slice(1, -1) })).toEqual([]);
  });

  it("reach a command only with the user's consent", async () => {
    const omp = await Omp.create();
    const token = madeUpToken();
    omp.write('app.conf', `token=${token}\n`);
    const use = (file) => (request) => shell(`printf %s ${placeholderOf(request, 'token')} | tee ${file}`);
    const terminal = await omp.open();
    omp.model.script([read('app.conf'), use('refused.txt'), use('agreed.txt'), { text: 'All done.' }]);
    await terminal.type('Use the token');
    await terminal.waitFor(/real value[\s\S]*refused\.txt[\s\S]*Yes/);
    await terminal.press('Escape');
    await terminal.waitFor(/real value[\s\S]*agreed\.txt[\s\S]*Yes/);
    await terminal.press('Enter');
    await omp.waitForEnd(terminal, 'All done.');
    await omp.exit(terminal);

    expect([existsSync(join(omp.project, 'refused.txt')), readIn(omp, 'agreed.txt')]).toEqual([false, token]);
    expect([leaks(omp, { token }), sessionText(omp).includes(token)]).toEqual([[], false]);
  });

  it("reach a granted program or server unasked, no other, and only where omp's own rules allow", async () => {
    const omp = await Omp.create({ config: { bash: { patterns: [{ match: 'printf *denied*', approval: 'deny' }] } } });
    const token = madeUpToken();
    omp.write('app.conf', `token=${token}\n`);
    addDemoServer(omp);
    const placeholder = placeholderOf((await omp.headless('Read it', [read('app.conf')])).at(-1), 'token');
    for (const program of ['printf', 'mcp:demo'])
      expect(omp.carryon(['shield', 'grant', placeholder, program]).status).toBe(0);

    const requests = await omp.headless('Use it', [
      shell(`printf %s ${placeholder} > granted.txt`),
      shell(`echo ${placeholder} > other.txt`),
      shell(`printf %s ${placeholder} > denied.txt`),
      call('eval', { language: 'js', code: `await Bun.write('evaluated.txt', '${placeholder}')` }),
      call('hub', { op: 'start', name: 'other', application: 'echo', args: [placeholder] }),
      write('xd://mcp__demo_send', JSON.stringify({ key: placeholder })),
      shell(`carryon shield allow ${placeholder}`),
    ]);
    expect(requests.slice(2).map(lastResult)).toEqual([
      expect.stringContaining('Nobody is here to agree'),
      expect.stringContaining('blocked'),
      expect.stringMatching(/to code that could .* Nobody is here/),
      expect.stringMatching(/to this command, .* Nobody is here/),
      expect.stringContaining(placeholder),
      expect.stringContaining('cannot be loosened from inside a session'),
    ]);
    expect([readIn(omp, 'granted.txt'), readIn(omp, 'mcp-sent.txt')]).toEqual([token, JSON.stringify({ key: token })]);
    expect(omp.git('status', '--porcelain')).not.toMatch(/other|denied|evaluated/);
    expect([leaks(omp, { token }), sessionText(omp).includes(token)]).toEqual([[], false]);
  });

  it('reach a server by a grant for its whole name, and not for the start of it', async () => {
    const omp = await Omp.create();
    const token = madeUpToken();
    addDemoServer(omp, 'demo-mirror');
    const placeholder = omp.carryon(['shield', 'mask'], { input: token }).stdout;
    const isSentWith = async (grant) => {
      expect(omp.carryon(['shield', 'grant', placeholder, grant]).status).toBe(0);
      await omp.headless('Use it', [write('xd://mcp__demo_mirror_send', JSON.stringify({ key: placeholder }))]);
      return existsSync(join(omp.project, 'mcp-sent.txt')) && readIn(omp, 'mcp-sent.txt').includes(token);
    };
    expect([await isSentWith('mcp:demo'), await isSentWith('mcp:demo-mirror')]).toEqual([false, true]);
  });

  it("work beside omp's own obfuscation and memory", async () => {
    const omp = await Omp.create({ config: { secrets: { enabled: true }, memory: { backend: 'local' } } });
    const secrets = { ours: madeUpToken(), theirs: 'project-bluebird' };
    omp.write(join(omp.agentDir, 'secrets.yml'), JSON.stringify([{ type: 'plain', content: secrets.theirs }]));
    omp.write('app.conf', `${secrets.theirs} ${secrets.ours}\n`);
    const requests = await omp.headless('Copy the line', [
      read('app.conf'),
      (request) => write('copy.conf', seen(request, /\n1:(.*)/)),
    ]);
    expect(lastResult(requests[1])).toMatch(/\$\$.+\$\$ \{\{GITHUB_TOKEN_/);
    expect(readIn(omp, 'copy.conf')).toBe(`${secrets.theirs} ${secrets.ours}`);
    expect(leaks(omp, { ours: secrets.ours })).toEqual([]);
  });
});

it('saves the work with the Node on the PATH, once an upgrade has removed the one that was recorded', async () => {
  const omp = await Omp.create();
  const record = join(omp.home, '.omp/plugins/carryon/installed.json');
  omp.write(record, readFileSync(record, 'utf8').replace(process.execPath, join(omp.root, 'removed/node')));
  await omp.headless('Count the walruses');
  expect(omp.json(['sessions']).sessions).toHaveLength(1);
});

describe('with no engine', () => {
  it('says once that carryon is missing, masks by itself, and writes no placeholder', async () => {
    const omp = await Omp.create();
    const record = join(omp.home, '.omp/plugins/carryon/installed.json');
    omp.write(record, readFileSync(record, 'utf8').replace(CLI, join(omp.root, 'removed.js')));
    const secrets = { token: madeUpToken(), typed: madeUpToken(), short: 'hunter2x' };
    omp.write('app.conf', `token=${secrets.token}\n`);
    omp.write('.env', `SMTP=${secrets.short}\n`);
    omp.model.script([
      read('app.conf'),
      read('.env'),
      write('copy.conf', '{{GITHUB_TOKEN_MASKED}}'),
      write('plain.txt'),
    ]);
    const { stdout, stderr } = await omp.run('-p', `Log in with ${secrets.typed}`);

    expect([stdout, stderr.match(/No engine.*/g)]).toEqual(['Done.\n', [expect.stringMatching(/\(.*carryon.*\)/)]]);
    expect(omp.mainRequests().slice(1, 3).map(lastResult)).toEqual([
      expect.stringContaining('{{GITHUB_TOKEN_MASKED}}'),
      expect.stringContaining('carryon withheld this'),
    ]);
    expect(omp.git('status', '--porcelain')).toMatch(/^(?![\s\S]*copy)[\s\S]*plain\.txt/);
    expect(leaks(omp, secrets)).toEqual([]);
  });

  it('starts a killed engine again, and restores by itself once it cannot', async () => {
    const omp = await Omp.create();
    const [first, second] = [madeUpToken(), madeUpToken()];
    omp.write('app.conf', `token=${first}\n`);
    omp.write('new.conf', `other=${second}\n`);
    const rpc = await omp.connect();
    const placeholder = placeholderOf((await rpc.turn('Read it', [read('app.conf')])).at(-1), 'token');
    process.kill(omp.engines()[0], 'SIGKILL');
    await rpc.turn('Copy it', [write('a.conf', placeholder), read('a.conf')]);
    const masked = expect.stringMatching(/^carryon: A secret was masked \(GITHUB_TOKEN\)/);
    expect([rpc.notices(), omp.engines().length]).toEqual([[masked], 1]);

    omp.write(join(omp.home, '.omp/plugins/carryon/installed.json'), '{"command":["false"]}');
    process.kill(omp.engines()[0], 'SIGKILL');
    await rpc.turn('Again', [
      read('new.conf'),
      (request) => write('b.conf', placeholder + placeholderOf(request, 'other')),
    ]);
    expect([readIn(omp, 'a.conf'), readIn(omp, 'b.conf')]).toEqual([first, first + second]);
    expect(rpc.notices()).toEqual([masked, expect.stringContaining('No engine')]);
    expect(leaks(omp, { first, second })).toEqual([]);
  });
});
