// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases quote shell and CI syntax
import { generateKeyPairSync } from 'node:crypto';
import { sha256 } from '@noble/hashes/sha2.js';
import { createBase58check } from '@scure/base';
import { entropyToMnemonic } from '@scure/bip39';
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { describe, expect, test } from 'vitest';
import { scan } from '../src/index.ts';
import { armour, base64, createRandom, RENDERINGS } from './random.ts';

const random = createRandom('detection');
const found = (text: string) => scan(text).map(({ start, end }) => text.slice(start, end));
const renderings = Object.entries(RENDERINGS);

describe('a value known by its name', () => {
  const settings = [
    'DB_PASSWORD=§',
    'export API_TOKEN="§"',
    "set MAIL_PASS='§'",
    '$env:API_KEY = "§"',
    'ENV APP_SECRET §',
    'docker run -e POSTGRES_PASSWORD=§ postgres',
    'DB_PASSWORD=${DB_PASSWORD:-§}',
    'spring.datasource.password=§',
    'client_secret = §',
    'password: § # rotate yearly',
    'password: >-\n  §',
    '- name: DB_PASSWORD\n  value: §',
    '{"name": "API_KEY", "value": "§"}',
    '{"accessToken":"§","expires":3600}',
    "{ apiKey: '§', region }",
    "'password' => '§',",
    'const apiKey: string = "§";',
    'apiKey := "§"',
    'var authToken string = "§"',
    'os.environ["SERVICE_TOKEN"] = "§"',
    'os.getenv("SECRET_KEY", "§")',
    'process.env.JWT_SECRET || "§"',
    "define('DB_PASSWORD', '§');",
    'dataSource.setPassword("§");',
    'connect(user="app", password="§")',
    '#define WIFI_PASSWORD "§"',
    '<password>§</password>',
    '<add key="ApiKey" value="§" />',
    '<string name="api_key">§</string>',
    '<key>API_KEY</key>\n<string>§</string>',
    'Server=db;Uid=sa;Pwd=§;Encrypt=true',
    'https://api.internal/v1?access_token=§&page=2',
    'tool --api-key § --verbose',
    'tool --password=§',
    'aws configure set aws_secret_access_key §',
    'echo "§" | docker login --password-stdin',
    "CREATE ROLE app WITH LOGIN PASSWORD '§';",
    'curl -H "X-Api-Key: §" https://api.internal',
    'PRIVATE-TOKEN: §',
    'Cookie: theme=dark; sid=§; lang=en',
    'login failed (password=§, attempt=2)',
    'The password is §.',
    'my API key is §',
    'API Key: §',
    '**Password:** `§`',
    '| api_key | § |',
    'PrivateKey = §',
    'password = """§"""',
    'char password[] = "§";',
    'password: &shared §',
    'token:\n  §',
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    'gh secret set DEPLOY_TOKEN --body "§"',
    'Generated password for admin: §',
    'WEATHER_KEY=§',
    'GITHUB_TOKEN_CI=§',
    'machine api.internal\n  login deploy\n  password §',
    'kind: Secret\ndata:\n  dsn: §\ntype: Opaque',
    'apiVersion: v1\ndata:\n  dsn: §\nkind: Secret',
  ];

  test.each(settings)('%j', (setting) => {
    for (const [name, render] of renderings) {
      const value = random.alnum(28);
      expect(found(render(setting.replace('§', value))), name).toEqual([value]);
    }
  });

  test.each([
    ['Tulip', '77', 'river!'],
    ['hunter', '22'],
    ['P@ss', 'w0rd', '#9'],
    ['k9$', 'Lm(2', '&x!Q'],
    ['stapled-', 'horse-', 'battery-', 'window'],
    ['Grüße', '2031'],
  ])('a chosen password: %s…', (...parts) => {
    const value = parts.join('');
    for (const setting of ['DB_PASSWORD=§', 'password: §', '{"password": "§"}']) {
      expect(found(setting.replace('§', () => value)), setting).toEqual([value]);
    }
  });
});

describe('a token in disguise', () => {
  const token = random.githubToken();

  test.each([
    ['Markdown escapes', token.replace('_', '\\_')],
    ['percent-encoding', token.replace('_', '%5F')],
    ['Unicode escapes', token.replace('_', '\\u005f')],
    ['the highlight of a search', `ghp_\x1b[m\x1b[K${token.slice(4)}`],
    ['base64', base64(token)],
    ['base64 of a larger text', base64(`user=ci\ntoken=${token}\n`)],
    ['base64 twice', base64(base64(token))],
  ])('%s', (_, written) => {
    expect(found(`see ${written} here`)).toEqual([written]);
  });

  test('base64 wrapped over lines is found line by line', () => {
    const lines = base64(`${'# settings\n'.repeat(5)}${token}\n${'# more\n'.repeat(4)}`).match(/.{1,76}/g) ?? [];
    expect(found(`${lines.join('\n')}\n`)).toEqual(lines);
  });

  test('offsets count UTF-16 code units', () => {
    expect(scan(`🔑 ${token}`)).toEqual([{ ruleId: 'github-token', start: 3, end: 43 }]);
  });

  test('an unlisted vendor that follows the convention', () => {
    const unlisted = `acme_live_${random.alnum(32)}`;
    expect(found(`I tried ${unlisted} again`)).toEqual([unlisted]);
  });
});

describe('private keys', () => {
  const labels = ['PRIVATE KEY', 'RSA PRIVATE KEY', 'ENCRYPTED PRIVATE KEY', 'OPENSSH PRIVATE KEY'];

  test.each(renderings)('each line of the body, and nothing else, when %s', (_, render) => {
    for (const label of labels) {
      const body = random.block(200 + random.int(200), label.includes('SSH') ? 70 : 64);
      expect(found(render(armour(label, body))), label).toEqual(body);
    }
  });

  test.each(renderings)('a part with no armour in sight, when %s', (_, render) => {
    const body = random.block(48 * 4);
    expect(found(render(body.join('\n')))).toEqual(body);
  });

  test('real keys are found, and their public halves are not', () => {
    for (const pair of [generateKeyPairSync('ed25519'), generateKeyPairSync('rsa', { modulusLength: 2048 })]) {
      const pem = pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
      const body = pem.trim().split('\n').slice(1, -1);
      expect(found(pem)).toEqual(body);
      expect(found(body.join(''))).toEqual([body.join('')]);
      expect(found(pem.replaceAll('\n', ' '))).toEqual([body.join(' ')]);
      expect(found(pair.publicKey.export({ type: 'spki', format: 'pem' }).toString())).toEqual([]);
    }
  });

  test('headers stay, and a PGP checksum goes', () => {
    const body = [...random.block(200), `=${random.alnum(4)}`];
    expect(found(armour('PGP PRIVATE KEY BLOCK', ['Version: GnuPG v2', '', ...body]))).toEqual(body);
  });

  test('only the private lines of a PuTTY key', () => {
    const [open, secret] = [random.block(96), random.block(96)];
    expect(found(['Public-Lines: 2', ...open, 'Private-Lines: 2', ...secret].join('\n'))).toEqual(secret);
  });

  test('a single line that a search found in a key file', () => {
    const [line] = random.block(48);
    expect(found(`certs/server.key:7:${line}`)).toEqual([line]);
  });

  test('a key split over string literals', () => {
    const body = random.block(130);
    const code = armour('PRIVATE KEY', body).replace(/.+/g, (line) => `  "${line}\\n" +`);
    expect(found(code)).toEqual(body);
  });
});

describe('wallets', () => {
  test.each([16, 20, 24, 28, 32])('a recovery phrase of %i bytes, wherever it starts', (length) => {
    for (let indent = 0; indent < 30; indent++) {
      const phrase = entropyToMnemonic(random.bytes(length), wordlist);
      expect(found(`${'these were some '.repeat(indent % 5)}Words: ${phrase}`)).toEqual([phrase]);
    }
  });

  test('a phrase in capitals', () => {
    const phrase = entropyToMnemonic(random.bytes(16), wordlist);
    for (const shown of [phrase.toUpperCase(), phrase.replace(/\b[a-z]/g, (letter) => letter.toUpperCase())]) {
      expect(found(`Backup = ${shown}`)).toEqual([shown]);
    }
  });

  test('a phrase as a numbered list', () => {
    const words = entropyToMnemonic(random.bytes(16), wordlist).split(' ');
    expect(found(words.map((word, index) => `${index + 1}. ${word}`).join('\n'))).toEqual(words);
  });

  test('not with a wrong checksum, nor the word list itself', () => {
    const words = entropyToMnemonic(random.bytes(16), wordlist).split(' ');
    const last = wordlist[wordlist.indexOf(words.pop() ?? '') ^ 1];
    expect(found([...words, last].join(' '))).toEqual([]);
    expect(found(wordlist.join('\n'))).toEqual([]);
  });

  test('a Bitcoin key, by its checksum', () => {
    const key = createBase58check(sha256).encode(Uint8Array.from([0x80, ...random.bytes(32), 1]));
    expect(found(key)).toEqual([key]);
    expect(found(key.slice(0, -1) + (key.endsWith('2') ? '3' : '2'))).toEqual([]);
  });
});

test('a Discord token', () => {
  const token = `${base64('109876543210987654')}.${random.alnum(6)}.${random.alnum(38)}`;
  expect(scan(token)).toEqual([{ ruleId: 'discord-token', start: 0, end: token.length }]);
});

describe('look-alikes', () => {
  test.each([
    `commit ${random.hex(40)}`,
    `request_id=${random.uuid()} session_id=${random.uuid()}`,
    `"integrity": "sha384-${random.block(48)}",\n"integrity": "sha384-${random.block(48)}",`,
    `${random.hex(64)}\n${random.hex(64)}`,
    `cacheKey: "${random.hex(32)}"`,
    `Idempotency-Key: ${random.uuid()}`,
    `"nextPageToken": "${random.alnum(40)}"`,
    `STRIPE_PUBLISHABLE_KEY=pk_live_${random.alnum(40)}`,
    `PUBLIC_KEY=${random.alnum(44)}`,
    `client_id: ${random.alnum(32)}`,
    `secret_id: prod/payments/stripe`,
    `token: "0x${random.hex(40)}"`,
    `password_hash: "$2b$12$${random.alnum(53)}"`,
    `"tool_use_id": "toolu_01${random.alnum(22)}"`,
    `KMS_KEY_ID=${random.uuid()}`,
    `background: url(data:image/png;base64,${random.bytes(900).toString('base64')})`,
    armour('CERTIFICATE', random.block(600)),
    armour('PGP SIGNATURE', ['', ...random.block(300)]),
    `aws_access_key_id = ${['AKIA', 'IOSFODNN7', 'EXAMPLE'].join('')}`,
    `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
    'API_KEY=<your-api-key>',
    'API_KEY=your_api_key_here',
    'SECRET_KEY=changeme',
    'PASSWORD=$DB_PASSWORD',
    'TOKEN=$(gh auth token)',
    'password: ${{ secrets.REGISTRY_PASSWORD }}',
    'password: "{{ vault_db_password }}"',
    'password: !secret db_password',
    'password = var.db_password',
    'secretName: my-app-tls-2024',
    'existingSecret: postgres-credentials',
    'POSTGRES_PASSWORD=postgres',
    'PASSWORD_MIN_LENGTH=12',
    'TOKEN_URL=https://login.internal/oauth2/token',
    'PRIVATE_KEY=/etc/ssl/private/server.key',
    'postgres://user:password@localhost:5432/app',
    'https://registry.internal:8443/@scope/name',
    'git@github.com:owner/repo.git',
    'docker run -u 1000:1000 -p 8080:80 app',
    'mysql -u root -p shop',
    'Authorization: Bearer ${token}',
    'Authorization: Bearer YOUR_ACCESS_TOKEN',
    'Bearer authentication is required',
    'const password = await bcrypt.hash(input.password, 10);',
    'password: hashedPassword,',
    'let pwd = process.cwd();',
    'token = base64UrlEncode(payload)',
    'secret: Uint8Array;',
    'if(e.token===67174411?h=G1(e,u):0)',
    'password = models.CharField(max_length=128)',
    '"password": "Password must have 8 characters"',
    '"password": "Mot de passe"',
    '"forgotPassword": "auth.forgot.title"',
    '"jsonwebtoken": "^9.0.2"',
    '<input type="password" name="password" autocomplete="current-password">',
    'PASS src/auth/token2.test.ts',
    '--- PASS: TestLogin2FA (0.00s)',
    'tests/test_auth.py::test_password PASSED',
    'max_tokens: 128000',
    'DB_PASSWORD=%DB_PASSWORD%',
    `S3_KEY=uploads/${random.uuid()}`,
    `token-service   ${random.hex(40)}`,
    `PublicKeyToken=${random.hex(16)}`,
    'password:\n  type: string',
    'class="sk-fading-circle task-management-dashboard-container-header"',
    'kind: ConfigMap\ndata:\n  mode: production\n---\nkind: Secret\ntype: Opaque',
  ])('%j', (text) => {
    for (const [name, render] of renderings) expect(found(render(text)), name).toEqual([]);
  });
});
