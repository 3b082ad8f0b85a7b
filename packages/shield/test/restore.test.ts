// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases quote other languages
import { describe, expect, test } from 'vitest';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { HELD, session } from './session.ts';

const held = `Xq7"mL'p&$\\z`;
const withHeld = (text) => text.replace('§', HELD);

test.each([
  ['app.py', 'password = "§"', String.raw`password = "Xq7\"mL'p&$\\z"`],
  ['main.go', `c := '"'; p := "§"`, String.raw`c := '"'; p := "Xq7\"mL'p&$\\z"`],
  ['app.php', '$p = "§";', String.raw`$p = "Xq7\"mL'p&\$\\z";`],
  ['pom.xml', '<password>§</password>', String.raw`<password>Xq7&quot;mL&apos;p&amp;$\z</password>`],
  ['app.properties', 'password=§', String.raw`password=Xq7"mL'p&$\\z`],
  ['run.ps1', "$p = '§'", String.raw`$p = 'Xq7"mL''p&$\z'`],
  ['.pgpass', 'db:5432:shop:app:§', String.raw`db:5432:shop:app:Xq7"mL'p&$\\z`],
  ['notes.md', 'The password is §.', String.raw`The password is Xq7"mL'p&$\z.`],
])('%s spells it its own way', (path, template, content) => {
  expect(session({ held }).write(path, withHeld(template))).toEqual({ content });
});

test.each([
  ['app.py', 'password = r"§"'],
  ['app.py', 'login = "%s:§" % user'],
  ['.gitconfig', 'password = §'],
  ['Dockerfile', 'ENV PASSWORD=§'],
  ['ci.yml', 'steps:\n  - run: deploy §'],
  ['ci.yml', 'steps:\n  - run: |\n      deploy §'],
  ['package.json', '{"scripts": {"db": "mysql -u app -p§"}}'],
  ['appsettings.json', '{"db": "Server=db;Password=§;"}'],
  ['nginx.conf', 'proxy_set_header X-Key "§";'],
  ['seed.sql', "insert into users values ('§');"],
])('%s refuses what it cannot spell for certain, and says what to do: %j', (path, template) => {
  expect(session({ held }).write(path, withHeld(template)).refusal).toMatch(
    /need quoting, and it stands in .+ in a variable/,
  );
  expect(session({ held: 'Xq7mLp29' }).write(path, withHeld(template)).content).toContain('Xq7mLp29');
});

describe.each([true, false])('with a disk to ask: %s, a file keeps its bytes', (hasDisk) => {
  const text = [
    'A_PASSWORD=Xq7#mLp29&vTz4Rw',
    'B_PASSWORD="Ab3\\"dE5\'Gh7\\$jK9" # old',
    'C_PASSWORD=Tz4\\$Rw9Xq7mLp29',
    'URL=postgres://app:Nb6@yT3/ku72w@db/shop',
    'PIN=012345',
    '',
  ].join('\r\n');

  test('when it is written again with other changes', () => {
    const agent = session({ hasDisk });
    agent.save('.env', text);
    const change = (each) => `NEW=1\r\n${each.replace('@db/', '@db2/').replace('# old', '# new').replace('A_', 'Z_')}`;
    expect(agent.write('.env', change(agent.read('.env')))).toEqual({ content: change(text) });
  });

  test('in an edit, and in a patch', () => {
    const agent = session({ hasDisk });
    const [, , , url] = agent.placeholdersIn('.env', text);
    expect(agent.edit('.env', { old_string: `app:${url}@db/`, new_string: `root:${url}@db2/` })).toEqual({
      old_string: 'app:Nb6@yT3/ku72w@db/',
      new_string: 'root:Nb6@yT3/ku72w@db2/',
    });
    const patch = (value) =>
      `*** Update File: .env\n@@\n-URL=postgres://app:${value}@db/shop\n+URL=postgres://app:${value}@db2/shop\n`;
    expect(agent.edit('.env', { input: patch(url) })).toEqual({ input: patch('Nb6@yT3/ku72w') });
  });

  test('but a value that moves into a URL there is encoded', () => {
    const agent = session({ hasDisk });
    const [first] = agent.placeholdersIn('.env', text);
    expect(agent.write('.env', `CACHE=redis://:${first}@cache`).content).toBe(
      'CACHE=redis://:Xq7%23mLp29%26vTz4Rw@cache',
    );
  });
});

test('a patch to several files spells a value for each', () => {
  const patch = (json, yaml) => `[a.json#00AA]\nPUT 1:\n+{"p": "${json}"}\n[b.yml#00AB]\nPUT 1:\n+a: 1\n+p: '${yaml}'`;
  const call = {
    tool: 'edit',
    input: { input: patch(HELD, HELD) },
    action: { type: 'edit', paths: ['a.json', 'b.yml'] },
  };
  expect(session({ held: `a"b'c` }).restored(call)).toEqual({ input: patch(`a\\"b'c`, `a"b''c`) });
});

test.each([
  ['compose.yml', 'POSTGRES_PASSWORD: "Xq7$$mLp29"', 'Xq7$mLp29'],
  ['terraform.tfvars', 'password = "Xq7$${mLp29"', 'Xq7${mLp29'],
  ['secrets.yml', 'password: &shared Xq7mLp29', 'Xq7mLp29'],
  ['.env', `DB="Server=db;Database=shop;Password='Xq7;mLp29';"`, 'Xq7;mLp29'],
  ['settings.py', `DB_PASSWORD = 'Xq7mLp29\\'Tz4Rw'`, "Xq7mLp29'Tz4Rw"],
])('the syntax of %s is no part of a value', (path, text, value) => {
  const agent = session();
  expect(agent.placeholdersIn(path, text).map((each) => agent.write('a.txt', each).content)).toEqual([value]);
});

test.each([
  ['cat .env | xargs', (text) => text.replaceAll('\n', ' ')],
  ['jq -Rs . .env', (text) => JSON.stringify(`${text}\n`)],
])('the settings that %j runs together stay apart, and teach nothing wrong', (command, reshape) => {
  const agent = session();
  const text = 'DOOR=sesame\nDB_HOST=localhost\nNODE_ENV=development';
  agent.save('.env', text);
  expect(agent.output(command, reshape(text))).toBe(reshape(agent.read('.env')));
  expect(agent.prose('DB_HOST=localhost')).toBe('DB_HOST=localhost');
});

test('a value that readers of its file disagree on is refused elsewhere', () => {
  const agent = session();
  const [placeholder] = agent.placeholdersIn('.env', 'PASSWORD=Tz4\\$Rw9Xq7mLp29\n');
  agent.prose('PASSWORD=Tz4\\$Rw9Xq7mLp29');
  expect(agent.command(`login ${placeholder}`).refusal).toContain('its value is not certain');
});

describe('a file that holds a token, and its placeholder as text', () => {
  function start() {
    const agent = session();
    const token = madeUpToken();
    const placeholder = agent.prose(token);
    const text = `It is shown as ${placeholder}.\ntoken: ${token}\n${placeholder}\n${token}\n`;
    agent.save('guide.md', text);
    return { agent, token, placeholder, text };
  }

  test('keeps each as it is', () => {
    const { agent, token, placeholder, text } = start();
    expect(agent.write('guide.md', `# Guide\n${agent.read('guide.md')}`)).toEqual({ content: `# Guide\n${text}` });
    expect(agent.edit('guide.md', { old_string: `token: ${placeholder}`, new_string: `key: ${placeholder}` })).toEqual({
      old_string: `token: ${token}`,
      new_string: `key: ${token}`,
    });
  });

  test('refuses a new one, which could be either', () => {
    const { agent, placeholder } = start();
    expect(agent.write('guide.md', `${agent.read('guide.md')}Also ${placeholder}`).refusal).toContain('both as text');
  });
});

test('the refusal of an unknown placeholder names the way out', () => {
  expect(session().write('a.txt', '{{ORDER_12345678}}').refusal).toContain("carryon shield allow '{{ORDER_12345678}}'");
});

test('a tool that takes words apart gets them with no shell quoting, unless they are a script', () => {
  const launch = (args, command) => ({ tool: 'hub', input: { args }, action: { type: 'command', command } });
  const agent = session({ held: 'a b' });
  expect(agent.restored(launch([HELD], `login '${HELD}'`))).toEqual({ args: ['a b'] });
  expect(agent.restored(launch(['-c', `login ${HELD}`], `sh -c 'login ${HELD}'`))).toEqual({
    args: ['-c', "login 'a b'"],
  });
});

test('PowerShell and MCP servers get their own spellings', () => {
  const agent = session({ held: `a'b"@` });
  const command = `login '${HELD}'`;
  expect(agent.restored({ tool: 'PowerShell', input: { command }, action: { type: 'command', command } })).toEqual({
    command: `login 'a''b"@'`,
  });
  const input = { password: HELD, url: `https://u:${HELD}@a.test`, body: `{"p":"${HELD}"}` };
  expect(agent.restored({ tool: 'x', input, action: { type: 'mcp', server: 'web' } })).toEqual({
    password: `a'b"@`,
    url: 'https://u:a%27b%22%40@a.test',
    body: `{"p":"a'b\\"@"}`,
  });
});

test('a restored word is hidden in the output, but not words that merely hold it', () => {
  const output = (value) => `vitest run app.test.ts\nDenied: mysql -p${value} (${value})`;
  expect(session({ held: 'test' }).output(`mysql -p${HELD}`, output('test'))).toBe(output(HELD));
});

test('a value is masked in each spelling that it was given', () => {
  const agent = session();
  const [placeholder] = agent.placeholdersIn('.env', 'DOOR="Xq7\'m\\$p%41\\"&\\`Tz4Rw"\n');
  for (const [path, template] of [
    ['a.yml', "a: '§'"],
    ['compose.yml', 'a: §'],
    ['a.sh', 'A=§ B="§"'],
    ['a.xml', '<a>§</a>'],
    ['a.json', '["§"]'],
  ]) {
    const { content } = agent.write(path, template.replaceAll('§', placeholder));
    expect(agent.read(path, content), path).not.toContain('Tz4Rw');
  }
});
