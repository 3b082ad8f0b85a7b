import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { createShield } from '../src/index.ts';
import { openVault } from '../src/vault/index.ts';
import { createRandom } from './random.ts';

const random = createRandom('vault');
const secret = { placeholder: '{{SECRET_0a1b2c3d}}', value: random.alnum(20), ruleId: 'password' };
let root: string;
let directory: string;
const [keyPath, logPath] = [() => join(directory, 'key'), () => join(directory, 'secrets.log')];

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'vault '));
  directory = join(root, 'vault');
});
afterEach(() => rmSync(root, { recursive: true }));

test('an entry is stored once, and resolves only in its project', () => {
  const vault = openVault(directory, { now: () => 7 });
  const entry = { ...secret, source: '.env', firstSeen: 7 };
  expect(vault.add('shop', [secret, secret], '.env')).toEqual([entry]);
  expect(vault.add('shop', [secret], 'Bash')).toEqual([]);

  const reopened = openVault(directory);
  expect(reopened.get('shop', secret.placeholder)).toEqual(entry);
  expect(reopened.get('blog', secret.placeholder)).toBeUndefined();
  expect(reopened.projects()).toEqual(['shop']);
});

test('an entry gains what is found out about it later', () => {
  const vault = openVault(directory, { now: () => 7 });
  vault.add('shop', [{ ...secret, ruleId: 'precaution', readings: ['a', 'b'] }], 'Bash');
  vault.add('shop', [{ ...secret, name: 'DOOR', readings: ['a'] }], '.env');
  expect(vault.add('shop', [{ ...secret, readings: ['b'] }])).toEqual([]);
  expect(openVault(directory).list('shop')).toEqual([
    { ...secret, name: 'DOOR', readings: ['a'], source: 'Bash', firstSeen: 7 },
  ]);
});

test('placeholders are stable within a project and differ between projects', () => {
  const token = random.githubToken();
  const mask = (project: string) => createShield({ key: openVault(directory).shieldKey(project) }).mask(token).text;
  expect(mask('shop')).toBe(mask('shop'));
  expect(mask('shop')).not.toBe(mask('blog'));
});

test('the list changes identity only when another writer adds to it', () => {
  const [reader, writer] = [openVault(directory), openVault(directory)];
  const before = reader.list('shop');
  expect(reader.list('shop')).toBe(before);
  writer.add('shop', [secret]);
  expect(reader.list('shop')).toMatchObject([secret]);
  expect(reader.list('shop')).toBe(reader.list('shop'));
});

test('a placeholder that two values share resolves to neither', () => {
  const vault = openVault(directory);
  vault.add('shop', [secret, { ...secret, value: 'another' }]);
  expect(vault.get('shop', secret.placeholder)).toBeUndefined();
  expect(vault.list('shop')).toHaveLength(2);
});

test('a placeholder made without a key is not stored', () => {
  expect(openVault(directory).add('shop', createShield().mask(random.githubToken()).secrets)).toEqual([]);
});

test('nothing is readable on disk', () => {
  openVault(directory).add('shop-project', [secret]);
  const decoded = readFileSync(logPath(), 'utf8')
    .split('\n')
    .map((line) => line + Buffer.from(line, 'base64').toString('latin1'));
  expect(decoded.join()).not.toMatch(new RegExp(`${secret.value}|shop-project`));
});

test.skipIf(process.platform === 'win32')('its files are private', () => {
  openVault(directory);
  expect([directory, keyPath(), logPath()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
});

test('a torn record costs only itself', () => {
  const vault = openVault(directory);
  vault.add('shop', [secret]);
  appendFileSync(logPath(), `\n${random.alnum(61)}`);
  expect(vault.list('shop')).toHaveLength(1);
  vault.add('shop', [{ ...secret, placeholder: '{{SECRET_ffffffff}}' }]);
  expect(openVault(directory).list('shop')).toHaveLength(2);
});

test.each([
  ['key-missing', () => rmSync(keyPath())],
  ['key-invalid', () => writeFileSync(keyPath(), '')],
  ['key-mismatch', () => writeFileSync(keyPath(), random.hex(64))],
  ['unsupported-version', () => writeFileSync(logPath(), 'carryon-vault 2 x\n')],
])('%s is reported, and nothing is replaced', (code, damage) => {
  openVault(directory).add('shop', [secret]);
  damage();
  const contents = () => readdirSync(directory).map((name) => readFileSync(join(directory, name), 'utf8'));
  const before = contents();
  expect(() => openVault(directory)).toThrow(
    expect.objectContaining({ name: 'VaultError', code, remedy: expect.any(String) }),
  );
  expect(contents()).toEqual(before);
});

describe('across processes', () => {
  const writer = (name: string, count: number) => [
    '--import=tsx',
    fileURLToPath(new URL('vault-writer.ts', import.meta.url)),
    directory,
    name,
    String(count),
  ];

  test('writers that race to create the vault lose nothing', async () => {
    await Promise.all([...'abcdefgh'].map((name) => promisify(execFile)(process.execPath, writer(name, 50))));
    expect(openVault(directory).list('project')).toHaveLength(400);
    expect(readdirSync(directory).sort()).toEqual(['key', 'secrets.log']);
  });

  test('all that a killed writer had confirmed is there', async () => {
    const child = spawn(process.execPath, writer('a', 1e6), { stdio: ['ignore', 'pipe', 'inherit'] });
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
      if (output.length > 200) child.kill('SIGKILL');
    });
    await once(child, 'close');
    const vault = openVault(directory);
    for (const placeholder of output.trim().split('\n')) {
      expect(vault.get('project', placeholder)?.value).toBe(`value of ${placeholder}`);
    }
    expect(vault.add('project', [secret])).toHaveLength(1);
  });
});
