// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases quote shell syntax
import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';
import { createShield, learnFromEnvironment, learnFromFile } from '../src/index.ts';
import { outline, session } from './session.ts';

const secret = madeUpPassword();
const commit = randomBytes(20).toString('hex');

describe('the environment', () => {
  test.each([
    '/mnt/c/Users/alice/code/shop',
    '/Volumes/T7/Work/Shop2',
    '/home/j/src/shop-v2',
    '/srv/c++/Qt6App',
    '/c/Users/AB12/x64',
    '/Storage1/Projects 2024/WebShop',
    'D:/Work/Shop2024/api',
    '\\\\nas01\\Team7\\Shop',
  ])('teaches no path, under any name: %s', (path) => {
    const names = ['PWD', 'OLDPWD', 'SSH_AUTH_SOCK', 'SSH_KEY', 'GOOGLE_APPLICATION_CREDENTIALS', 'API_TOKEN'];
    expect(learnFromEnvironment(Object.fromEntries(names.map((name) => [name, path])))).toEqual([]);
    expect(createShield().mask(`PWD=${path}`).secrets).toEqual([]);
  });

  test('teaches secrets, also one that begins as a path would', () => {
    const environment = {
      MYSQL_PWD: `/${secret}/x+`,
      URL: `postgres://app:${secret}@db`,
      AUTH_BACKEND: 'OpenIdConnect2Backend',
    };
    expect(learnFromEnvironment(environment)).toEqual([`/${secret}/x+`, secret]);
  });
});

describe('an environment file', () => {
  test.each([
    'KEY=§ #prod',
    "KEY='§' # Bob's",
    'KEY="§" # the "new" one',
    'export KEY=§;',
    'export A=1 KEY=§ && run',
    'KEY=${KEY:-§}',
    'KEY="${KEY:=§}"',
    'NOTE="true\ntrue" # done\nKEY=§',
    "NOTE='true\nKEY=§",
    '# Caf\uFFFD\nKEY=§',
    '\uFEFFKEY = §\r',
    'PORT=1\rKEY=§\rHOST=db',
    'export\tKEY=§',
    'declare -x KEY="§"',
    'set -gx KEY §',
    'setenv KEY §',
    'SET KEY=§',
    'set "KEY=§"',
    '$env:KEY = "§"',
    '## KEY=§',
    '# prod KEY=§',
    'URL=postgres://app:§@db:5432/shop?sslmode=require',
    'DB=Server=db;Database=shop;Password=§;',
  ])('%j teaches its value, and shows the rest', (layout) => {
    const text = layout.replaceAll('KEY', 'DOOR').replace('§', secret);
    expect(learnFromFile('.env', text).knownValues).toEqual([secret]);
    const agent = session({ hasDisk: false });
    expect(outline(session().read('.env', text))).toBe(text.replace(secret, '§'));
    expect(agent.output('ls; cat .env', `a.js\n${text}`)).not.toContain(secret);
  });

  test('teaches both values where its readers differ', () => {
    expect(learnFromFile('.env', `DOOR=${secret}#1`).knownValues).toEqual([`${secret}#1`, secret]);
  });

  test.each(['DOOR=true # was §', '# old one: §', '; rotated § on 2024-03-01', 'source_env §'])(
    'hides what %j may hold',
    (layout) => {
      expect(outline(session().read('.env', layout.replace('§', secret)))).toBe(layout);
    },
  );

  test.each([
    ['.env', 'OPENAI_MODEL=gpt-4o-mini-2024-07-18\nMODEL_FAST=meta-llama/Llama-3.1-8B-Instruct'],
    ['.env', 'NEXT_PUBLIC_FLAGS=new-checkout,dark-mode\nVITE_TITLE=Shop\nRATE=0.25\nAPI=api.shop.com\nTTL=15m'],
    ['.env', `GIT_COMMIT=${commit}\nCREDENTIALS=./keys/sa.json\nSTRIPE_KEY=your-key-here\nURL=\${HOST}:\${PORT}`],
    ['.env', '# See https://shop.test/docs/v2 (2024-03-01, SHOP-123; needs oauth2)\nEMPTY= # none yet'],
    ['.envrc', 'use flake\nlayout python3\nPATH_add bin\nexport TOKEN=$(pass show shop/token)'],
    [
      '.env',
      'SINCE=2024-01-01T00:00:00Z\nLLM=meta-llama/Llama-3.1-8B-Instruct\nEMBEDDINGS=sentence-transformers/all-MiniLM-L6-v2',
    ],
    [
      '.env',
      'FILES=storages.backends.s3boto3.S3Boto3Storage\nREDIS_CLIENT=phpredis\nJWT_ALG=HS256\nRUST_LOG=shop=debug,tower_http=info',
    ],
    [
      'terraform.tfvars',
      'ami = "ami-0c55b159cbfafe1f0"\nvm_sku = "Standard_D2s_v3"\nzones = ["eu-west-1a", "eu-west-1b"]',
    ],
    ['secrets.yaml', 'password: {{ .Values.db.password | b64enc | quote }}\nkey: <%= ENV["SECRET_KEY_BASE"] %>'],
    ['.env.example', 'STRIPE_SECRET_KEY=sk_test_xxx'],
    ['.npmrc', 'save-exact=true\nnode-linker=hoisted\npublic-hoist-pattern[]=*eslint*'],
  ])('%s shows %j', (path, text) => {
    expect(session().read(path, text)).toBe(text);
    expect(learnFromFile(path, text)).toEqual({ knownValues: [], knownSettings: [] });
  });

  test.each(['DB_PASSWORD_USER=§', 'MYSQL_ARGS=-u root -p§', 'ADMIN_USER=admin:§', 'URL=postgres://app:2024/§@db/x'])(
    'hides the password in %j',
    (layout) => {
      expect(session().read('.env', layout.replace('§', 'pputzYWpSLj6'))).not.toContain('pputzYWpSLj6');
    },
  );

  test("teaches a login's password alone, and as the shell quotes it", () => {
    const agent = session({ policy: learnFromFile('.env', `NEO4J_AUTH=neo4j/${secret}&x`) });
    expect(outline(agent.prose(`${secret}&x ${secret}\\&x`))).toBe('§ §');
  });

  test('hides a weak password in a URL, and a short number under a telling name', () => {
    expect(outline(session().read('.env', 'URL=postgres://app:postgres@db:5432/shop\nADMIN_PIN=4821'))).toBe(
      'URL=postgres://app:§@db:5432/shop\nADMIN_PIN=§',
    );
  });
});

describe.each([true, false])('with a disk to ask: %s, output', (hasDisk) => {
  const ENV = 'ADMIN_PIN=48213907\nWIFI=correct horse battery\nDOOR=sesame';

  test.each([
    ['git rev-parse HEAD; cat .npmrc', `${commit}\nsave-exact=true`],
    ['cat package.json .npmrc', '{\n  "name": "shop",\n  "build": "Tsc2Bundle9000x"\n}\nsave-exact=true'],
    ['cat .env', 'Exit code 1\ncat: .env: No such file or directory'],
    ['grep -c PORT .env', '1'],
    ["sed 's/=.*/=***/' .env", 'ADMIN_PIN=***'],
    ['cut -d= -f1 .env', 'ADMIN_PIN\nDATABASE_URL'],
    ['docker run --env-file .env shop', 'level=debug msg=Started'],
    ['node -e "console.log(process.env)"', 'EDITOR=nano'],
  ])('of %j stays whole', (command, output) => {
    const agent = session({ hasDisk });
    agent.save('.npmrc', 'save-exact=true\n');
    expect(agent.output(command, output)).toBe(output);
  });

  test.each([
    ['git show HEAD:.env', '§'],
    ['bash -c "cat .env"', '§'],
    ["find . -name '.env*' -exec cat {} +", '§'],
    ['ls -a | grep env | xargs cat; cat <(cat .env)', '§'],
    ['docker exec shop cat /app/.env', '§'],
    ['python3 -c "print(open(\'.env\').read())"', '§'],
    ['while read l; do echo "$l"; done < .env', '§'],
    ['diff .env .env.example', '1,3c1\n< §'],
    ['diff -u .env.example .env', '--- .env.example\n+++ .env\n@@ -0,0 +1,3 @@\n+§'],
    ['git log -p', `commit ${commit}\ndiff --git a/.env b/.env\n--- a/.env\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-§`],
    [
      'git diff --color',
      '\x1b[1m--- a/.env\x1b[m\n\x1b[1m+++ b/.env\x1b[m\n\x1b[36m@@ -0,0 +1,3 @@\x1b[m\n\x1b[32m+\x1b[m\x1b[32m§',
    ],
    ['git blame .env', '^1a2b3c4 (Dev 2024-03-01 09:00:00 +0000 1) §'],
    ['find . -type f | xargs grep -n =', './.env:1:§'],
  ])('of %j shows names without values', (command, layout) => {
    const agent = session({ hasDisk });
    agent.save('.env', ENV);
    const output = layout.replace(/(.*)§/, (_, lead) => ENV.replace(/^/gm, lead));
    expect(outline(agent.output(command, output))).toBe(output.replace(/48213907|correct horse battery|sesame/g, '§'));
  });

  test('that is hidden as a precaution can be restored, and is not learned', () => {
    const agent = session({ hasDisk });
    const hidden = agent.output('cut -d= -f2 .env', commit);
    expect([outline(hidden), agent.write('a.txt', hidden).content, agent.prose(commit)]).toEqual(['§', commit, commit]);
  });
});

test("where all of a secret file is in the output, the rest is not the file's", () => {
  const agent = session();
  agent.save('config/master.key', 'swordfish\n');
  expect(outline(agent.output('whoami; cat config/master.key', 'deployer\nswordfish'))).toBe('deployer\n§');
});

test("a diff's other files stay, and the line that a hunk's header repeats does not", () => {
  const diff = (value) =>
    `--- a/.env\n+++ b/.env\n@@ -9 +9 @@ DOOR=${value}\n-PORT=1\n+PORT=2\n--- a/Makefile\n+++ b/Makefile\n@@ -1 +1 @@\n-CC=gcc\n+CC=clang`;
  expect(outline(session().output('git diff', diff('sesame')))).toBe(diff('§'));
});

test('a plain value is masked after its name in any syntax, and where a command asks for it by name', () => {
  const agent = session({
    policy: learnFromFile('.env', 'ADMIN_PIN=48213907\nWIFI=correct horse battery\nDB_PASSWORD=postgres'),
  });
  expect(
    outline(agent.prose(`{"ADMIN_PIN": "48213907", WIFI: 'correct horse battery'} DB_PASSWORD=postgres 48213907`)),
  ).toBe(`{"ADMIN_PIN": "§", WIFI: '§'} DB_PASSWORD=postgres 48213907`);
  expect(outline(agent.output('echo "$ADMIN_PIN"', '48213907'))).toBe('§');
});

test("carryon's own key is withheld, and the reason why a read failed is not", () => {
  const agent = session();
  expect(agent.output('cat ~/.local/share/carryon/vault/key', commit)).toContain('withheld');
  const call = { tool: 'Read', action: { type: 'read', paths: ['.env'] }, outcome: 'error' };
  expect(agent.screen.result(call, 'File does not exist.')).toEqual([]);
});

test.each([
  'postgres://app:§@db/shop',
  'openssl enc -aes-256-cbc -k §',
  '7z a -p§ backup.7z notes',
  'пароль от базы: §',
  'contraseña de la base de datos: §',
  'Passwort für die Datenbank: §',
])('a rule finds %j', (layout) => {
  const value = layout.includes('://') ? `Nb6@yT3/${secret}` : secret;
  expect(outline(createShield().mask(layout.replace('§', value)).text)).toBe(layout);
});

test.each([
  'getKey: CompactVerifyGetKey<T>',
  'getKey: CompactVerifyGetKey<KeyType>, options?: VerifyOptions',
  'T = t.CryptoKey | Uint8Array>(jwe: string)',
  '#define FTS5TOKEN fts5yyminor',
  '#define CKO_SECRET_KEY 0x00000004UL',
  '#define TLS1_RFC_PSK_WITH_AES_128_CCM "TLS_PSK_WITH_AES_128_CCM"',
  'FunctionPass *createX86LowerAMXTypePass();',
  'password = password.encode("latin1")',
  'allow fe80:*:*:*:*:*:*:* and 2001:db8:*:*:*:*:*:1',
  '"pass": "要素に0より大きいtabindexは存在しません"',
])('no rule takes %j for a secret', (text) => {
  expect(createShield().mask(text).text).toBe(text);
});

test('a token is found in UTF-16 that was read as bytes, and keeps its value', () => {
  const token = madeUpToken();
  const agent = session();
  const seen = agent
    .output('cat deploy.ps1', Buffer.from(`$t = "${token}"\r\n`, 'utf16le').toString())
    .replaceAll('\0', '');
  expect([outline(seen), agent.write('a.ps1', seen).content]).toEqual(['$t = "§"\r\n', `$t = "${token}"\r\n`]);
});

describe('maskJson masks what an object shows besides its members', () => {
  const token = madeUpToken();
  const mask = (value) => createShield().maskJson(value).value;

  test('through toJSON', () => {
    const url = new URL(`https://app:${secret}@shop.test/`);
    expect(outline(JSON.stringify(mask({ a: { toJSON: () => token }, url })))).toBe(
      '{"a":"§","url":"https://app:§@shop.test/"}',
    );
  });

  test('in an error, which stays one', () => {
    const error = mask(Object.assign(new TypeError(`Bad ${token}`, { cause: new Error(token) }), { code: 401 }));
    expect(error).toBeInstanceOf(Error);
    expect([outline(String(error)), outline(error.cause.message), JSON.stringify(error)]).toEqual([
      'TypeError: Bad §',
      '§',
      '{"code":401}',
    ]);
    expect(error.stack).not.toContain(token);
  });

  test('in a map or a set', () => {
    const [map, set] = mask([new Map([['password', secret]]), new Set([token])]);
    expect([map.get('password'), ...set].map(outline)).toEqual(['§', '§']);
  });

  test('and leaves one with no secret as it is', () => {
    const clean = [new Date(), new URL('https://shop.test'), new Error('Bad'), Buffer.from('a'), new Map([[1, 2]])];
    expect(mask(clean)).toBe(clean);
  });
});
