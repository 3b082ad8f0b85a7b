import { describe, expect, test } from 'vitest';
import { createShield, isConfidentValue, learnFromEnvironment, learnFromFile } from '../src/index.ts';
import { base64, createRandom } from './random.ts';

const random = createRandom('known values');

describe('a known value', () => {
  const value = `${random.alnum(12)}_"ü/*${random.alnum(12)}`;
  const plain = random.alnum(40);
  const others = Array.from({ length: 3000 }, (_, index) => `${plain.slice(0, 14)}${index}-${index}`);
  const shield = createShield({ knownValues: [...others, value, plain, 'postgres'] });
  const found = (text: string) => shield.mask(text).secrets.map((secret) => secret.value);

  test.each([
    ['as it is', value],
    ['JSON-escaped', JSON.stringify(value).slice(1, -1)],
    ['with Unicode escapes', value.replace('ü', '\\u00fc').replace('/', '\\/')],
    ['percent-encoded', encodeURIComponent(value)],
    ['Markdown-escaped', value.replace(/[_*]/g, '\\$&')],
    ...['', 'a', 'ab', 'user:'].map((before) => [`in base64 after "${before}"`, base64(before + value)]),
  ])('is found %s, at any offset', (_, written) => {
    for (let offset = 0; offset < 9; offset++) expect(found(`${' '.repeat(offset)}${written} end`)).toEqual([written]);
  });

  test('is found inside a longer word', () => {
    expect(found(`before${plain}after`)).toEqual([plain]);
  });

  test('is found by its beginning or end at a cut, and only there', () => {
    const [head, tail] = [plain.slice(0, 24), plain.slice(-24)];
    for (const cut of ['', '...', '…', '\n[output truncated]']) expect(found(`got ${head}${cut}`)).toEqual([head]);
    expect(found(`... [90 characters truncated] ...\n\n${tail} and more`)).toEqual([tail]);
    expect(found(`got ${head} and ${tail} too`)).toEqual([]);
  });

  test('is ignored when it is short', () => {
    expect(found('psql postgres')).toEqual([]);
  });
});

describe('isConfidentValue', () => {
  test.each([random.alnum(12), random.hex(32), random.uuid(), ['Tulip', '77', 'river!'].join('')])(
    'accepts %s',
    (value) => {
      expect(isConfidentValue(value)).toBe(true);
    },
  );

  test.each([
    random.alnum(11),
    'my-app-production',
    'db.eu-west-1.internal',
    'https://api.internal/v2',
    '/var/run/docker.sock',
    'ops@corp.internal',
    'your_api_key_here',
    'Acme Storefront',
    'DefaultConnection',
    '1700000000000',
  ])('refuses %s', (value) => {
    expect(isConfidentValue(value)).toBe(false);
  });
});

describe('learning', () => {
  const [password, inUrl, unnamed] = [random.alnum(16), random.alnum(16), random.alnum(24)];
  const phrase = ['stapled', 'horse', 'battery', 'window'].join('-');
  const variables = {
    DB_PASSWORD: password,
    ADMIN_PASSPHRASE: phrase,
    DATABASE_URL: `postgres://app:${inUrl}@db.internal/app`,
    UPSTREAM: unnamed,
    POSTGRES_PASSWORD: 'postgres',
    TENANT_ID: random.uuid(),
    BUCKET: 'my-app-production',
    SSH_AUTH_SOCK: `/tmp/ssh-${random.alnum(12)}/agent.4821`,
    PWD: '/home/dev/projects/shop2',
  };
  const dotenv = Object.entries(variables)
    .map(([name, value]) => `${name}="${value}"`)
    .join('\r\n');

  test('from a secret file takes every distinctive value', () => {
    expect(learnFromFile('.env', dotenv).knownValues.sort()).toEqual([password, phrase, inUrl, unnamed].sort());
  });

  test('from a template takes nothing', () => {
    expect(learnFromFile('.env.example', dotenv)).toEqual({ knownValues: [], knownSettings: [] });
  });

  test('from the environment goes by name and shape', () => {
    expect(learnFromEnvironment({ ...variables, UNSET: undefined })).toEqual([password, phrase, inUrl]);
  });
});
