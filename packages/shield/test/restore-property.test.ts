// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases quote shell syntax
import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import { parse as parseDotenv } from 'dotenv';
import fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { HELD, session } from './session.ts';

const PUNCTUATION = [...'!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~ é'];
const character = fc.oneof(fc.constantFrom(...PUNCTUATION), fc.constantFrom(...'aXq7nLp29vTz4Rw0'));
const AWKWARD = [
  'Xq7"mLp29&vTz4Rw',
  "it's",
  '012345',
  '1e3',
  'true',
  'a/b+c=',
  '@a',
  '%41',
  '$&\\1',
  '$(id)',
  'a #b',
  'a: b',
];
const SEED = Number(process.env.RESTORE_SEED ?? 14);
const passwords = (count) => [
  ...AWKWARD,
  ...fc.sample(fc.string({ unit: character, minLength: 4, maxLength: 16, size: 'max' }), {
    seed: SEED,
    numRuns: count,
  }),
];

const shell = (command, cwd = scratchFolder(), program = 'bash') =>
  execFileSync(program, ['-c', command], {
    cwd,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, HOME: cwd },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
const passwordOf = (url) => decodeURIComponent(new URL(url).password);
const inScript = (text) => runInNewContext(`${text}\npassword`);

/** `always` means that no password may be refused there, and `mostly` that three in four must pass. */
const LEAST_PASSED = { always: 1, mostly: 0.75, often: 0.4, seldom: 0.01 };

function check(passes, count, valueFor) {
  const all = passwords(count);
  const passed = all.filter((password) => {
    const value = valueFor(password);
    if (value !== undefined) expect(value).toBe(password);
    return value !== undefined;
  });
  expect(passed.length / all.length).toBeGreaterThanOrEqual(LEAST_PASSED[passes]);
}

describe("a password that is written to a file is what the format's parser reads, or is refused", () => {
  const yaml = (text) => parseYaml(text).db.password;
  test.each([
    ['config.json', '{"user":"a\\"b","password":"§"}', 'always', (text) => JSON.parse(text).password],
    ['settings', '{\n  "password": "§"\n}', 'always', (text) => JSON.parse(text).password],
    ['config.json', '{"url":"postgres://app:§@db:5432/shop"}', 'always', (text) => passwordOf(JSON.parse(text).url)],
    [
      'config.json',
      '{"url":"https://a.test/x?key=§&b=1"}',
      'always',
      (text) => new URL(JSON.parse(text).url).searchParams.get('key'),
    ],
    [
      'config.json',
      '{"body":"{\\"password\\":\\"§\\"}"}',
      'seldom',
      (text) => JSON.parse(JSON.parse(text).body).password,
    ],
    ['app.yml', 'db:\n  password: §\n', 'always', yaml],
    ['app.yml', "# Bob's\r\ndb:\r\n  password: § # it's new\r\n", 'always', yaml],
    ['app.yaml', 'db:\n  password: "§"\n', 'always', yaml],
    ['app.yaml', "db:\n  password: '§'\n", 'always', yaml],
    ['app.yaml', 'db: { user: app, password: § }\n', 'always', yaml],
    ['app.yaml', 'db:\n  password: |-\n    §\n', 'mostly', yaml],
    ['app.yaml', 'list:\n  - §\n', 'always', (text) => parseYaml(text).list[0]],
    ['app.yaml', 'list: [a, "§"]\n', 'always', (text) => parseYaml(text).list[1]],
    ['app.yaml', 'env:\n  - PASSWORD=§\n', 'mostly', (text) => parseYaml(text).env[0].slice(9)],
    ['app.yaml', 'url: postgres://app:§@db/shop\n', 'always', (text) => passwordOf(parseYaml(text).url)],
    [
      'compose.yaml',
      'db:\n  password: §\n',
      'always',
      (text) => yaml(text).replace(/\$(.?)/g, (_, next) => (next === '$' ? '$' : '')),
    ],
    ['app.toml', '[db] # it\'s "ours\npassword = "§"\n', 'always', (text) => parseToml(text).db.password],
    ['app.toml', "password = '§'\n", 'mostly', (text) => parseToml(text).password],
    ['app.toml', 'password = """\n§"""\n', 'always', (text) => parseToml(text).password],
    ['.env', 'A=1\nPASSWORD=§\n', 'mostly', (text) => parseDotenv(text).PASSWORD],
    ['.env.local', 'PASSWORD="§" # new\n', 'mostly', (text) => parseDotenv(text).PASSWORD],
    ['.env.example', "export PASSWORD='§'\r\n", 'mostly', (text) => parseDotenv(text).PASSWORD],
    ['.env', 'URL=postgres://app:§@db/shop\n', 'always', (text) => passwordOf(parseDotenv(text).URL)],
    ['app.js', '// it\'s\nconst password = "§";', 'always', inScript],
    ['app.ts', "const password = '§';", 'always', inScript],
    ['app.mjs', 'const password = `§`;', 'always', inScript],
    ['password.txt', '§', 'always', (text) => text],
  ])('%s: %j', (path, template, passes, parse) => {
    const folder = scratchFolder();
    check(passes, 300, (held) => {
      const { content } = session({ held, folder }).write(path, template.replace('§', HELD));
      return content && parse(content);
    });
  });

  test.each([
    ['config.json', '{"password": "OLD"}', 'always', (text) => JSON.parse(text).password],
    ['app.yml', "db:\n  password: 'OLD'\n", 'always', yaml],
    ['app.yml', 'db:\n  password: OLD\n', 'always', yaml],
    ['.env', 'PASSWORD="OLD"\n', 'often', (text) => parseDotenv(text).PASSWORD],
    ['.env', 'URL=postgres://app:OLD@db/shop\n', 'always', (text) => passwordOf(parseDotenv(text).URL)],
  ])('an edit that leaves the quotes in %s: %j', (path, before, passes, parse) => {
    const folder = scratchFolder();
    session({ folder }).save(path, before);
    check(passes, 300, (held) => {
      const { new_string: text } = session({ held, folder }).edit(path, { old_string: 'OLD', new_string: HELD });
      return text && parse(before.replace('OLD', () => text));
    });
  });
});

describe.skipIf(process.platform === 'win32')('a password is what a real shell makes of it, or is refused', () => {
  test.each([
    ['.env', 'PASSWORD=§\n', 'mostly'],
    ['.env', 'PASSWORD="§"\n', 'mostly'],
    ['.envrc', "# it's\nexport PASSWORD=§\n", 'always'],
    ['run.sh', 'if true; then\n  PASSWORD="§"\nfi\n', 'always'],
  ])('in %s: %j', (path, template, passes) => {
    const folder = scratchFolder();
    check(passes, 40, (held) => {
      const { content } = session({ held, folder }).write(path, template.replace('§', HELD));
      return content && shell(`${content}\nprintf %s "$PASSWORD"`, folder, 'sh');
    });
  });

  const asIs = (text) => text;
  const line = (text) => text.slice(0, -1);
  const json = (text) => JSON.parse(text).password;
  const dotenv = (text) => parseDotenv(text).PASSWORD;
  /** Stands in for curl, and prints the last argument. */
  const CURL = 'curl() { printf %s "${@: -1}"; }; ';
  test.each([
    ['printf %s §', 'always', asIs],
    ["printf %s '§' # it's", 'always', asIs],
    ['# it\'s\nprintf %s "§"', 'always', asIs],
    ["printf %s $'§'", 'always', asIs],
    ['printf -- "§"', 'always', asIs],
    ['echo §', 'mostly', line],
    ['PASSWORD=§ printenv PASSWORD', 'always', line],
    ['export PASSWORD="§"; printenv PASSWORD', 'always', line],
    ['printf %s "$(printf %s "§")"', 'always', asIs],
    ['printf %s "`printf %s §`"', 'seldom', asIs],
    ['printf %s "${UNSET:-§}"', 'seldom', asIs],
    ['cat <<< §', 'always', line],
    ['cat <<EOF\n§\nEOF', 'always', line],
    ["bash -c 'printf %s §'", 'always', asIs],
    ['env A=1 sh -ec "printf %s \'§\'"', 'always', asIs],
    ['bash -c "bash -c \'printf %s §\'"', 'always', asIs],
    ["eval 'printf %s §'", 'always', asIs],
    ["sh <<'EOF'\nprintf %s §\nEOF", 'always', asIs],
    ['echo "printf %s §" | sh', 'often', asIs],
    ['echo § | xargs printf %s', 'seldom', asIs],
    ["echo OLD > app.conf; sed -i.bak 's/OLD/§/' app.conf; cat app.conf", 'always', line],
    ['echo OLD | sed -E "s|O(L)D|§|g"', 'always', line],
    ['echo PASSWORD=x > .env; sed -i.bak "s/^PASSWORD=.*/PASSWORD=§/" .env; cat .env', 'mostly', dotenv],
    ['echo \'{"password":"OLD"}\' > a.json; sed -i.bak s/OLD/§/ a.json; cat a.json', 'seldom', json],
    ['echo OLD | awk \'{ print "§" }\'', 'seldom', line],
    ['echo "PASSWORD=§" > .env; cat .env', 'often', dotenv],
    ["{ echo A=1; printf 'PASSWORD=%s\\n' §; } | tee .env", 'mostly', dotenv],
    ['cat > a.json <<EOF\n{"password": "§"}\nEOF\ncat a.json', 'always', json],
    ["cat <<'EOF' > a.yml\npassword: §\nEOF\ncat a.yml", 'always', (text) => parseYaml(text).password],
    [`${CURL}curl -d '{"password":"§"}'`, 'always', json],
    [`${CURL}curl --json "{\\"password\\": \\"§\\"}"`, 'always', json],
    [`${CURL}curl -d "password=§"`, 'always', (text) => new URLSearchParams(text).get('password')],
    [`${CURL}curl -u app:§`, 'always', (text) => text.slice(4)],
    [`${CURL}curl https://app:§@a.test/`, 'always', passwordOf],
    ['P=§; printf %s "$P"', 'always', asIs],
    [`P=§ sh -c 'printf %s "$P"'`, 'always', asIs],
    ['P=§; printf %s $P', 'often', asIs],
    ['P=§; echo OLD | sed "s/OLD/$P/"', 'often', line],
    ['export P=§; echo "PASSWORD=${P}" > .env; cat .env', 'seldom', dotenv],
    ['P=§; bash -c "printf %s $P"', 'seldom', asIs],
    ['F=.env; echo "PASSWORD=§" > "$F"; cat .env', 'often', dotenv],
    ['echo "PASSWORD=§" > new && mv new .env; cat .env', 'often', dotenv],
    ['URL="postgres://app:§@db/shop" printenv URL', 'always', passwordOf],
  ])('%j', (template, passes, parse) => {
    const folder = scratchFolder();
    check(passes, 30, (held) => {
      const { command } = session({ held, folder }).command(template.replace('§', HELD));
      return command && parse(shell(command, folder));
    });
  });

  test('in the code that node is given', () => {
    check('always', 6, (held) => shell(session({ held }).command(`node -e "process.stdout.write('${HELD}')"`).command));
  });
});

describe('a password that was found with escapes keeps its value', () => {
  test.each([
    ['.env', (value) => `DB_PASSWORD="${value.replace(/[\\"$`]/g, '\\$&')}"\n`],
    ['.envrc', (value) => `export DB_PASSWORD='${value.replaceAll("'", `'\\''`)}'\n`],
    ['.env', (value) => `DATABASE_URL=postgres://app:${encodeURIComponent(value)}@db/shop\n`],
    ['secrets.json', (value) => JSON.stringify({ password: value }, null, 2)],
    ['secrets.yaml', (value) => `password: '${value.replaceAll("'", "''")}'\n`],
    ['secrets.toml', (value) => `password = ${JSON.stringify(value)}\n`],
  ])('from %s, and its bytes when that file is written back', (path, spell) => {
    const folder = scratchFolder();
    check('always', 200, (password) => {
      const agent = session({ folder });
      const text = spell(`X${password}q`);
      const [placeholder] = agent.placeholdersIn(path, text);
      expect(agent.write(path, `\n${agent.read(path)}`)).toEqual({ content: `\n${text}` });
      return JSON.parse(agent.write('out.json', `["${placeholder}"]`).content)[0].slice(1, -1);
    });
  });
});
