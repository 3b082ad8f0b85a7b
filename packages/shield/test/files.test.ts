// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases quote shell and CI syntax
import { describe, expect, test } from 'vitest';
import { classifyPath, createShield, secretFiles } from '../src/index.ts';
import { armour, createRandom, RENDERINGS } from './random.ts';

const random = createRandom('files');
const shield = createShield({ key: 'files' });

describe('classifyPath', () => {
  test('knows at least 45 kinds of file, by POSIX and Windows paths', () => {
    expect(secretFiles.length).toBeGreaterThanOrEqual(45);
    for (const { id, globs } of secretFiles) {
      for (const path of globs.map((glob) => `home/a b/${glob.replaceAll('*', 'x')}`)) {
        expect(classifyPath(`/${path}`)?.id, path).toBe(id);
        expect(classifyPath(`C:\\${path.replaceAll('/', '\\').toUpperCase()}.bak`)?.id, path).toBe(id);
      }
    }
  });

  test.each([
    '.env.example',
    '.env.local.sample',
    'example.env',
    '.ssh/id_rsa.pub',
    'src/env.ts',
    '.env/lib/site.py',
    'config.json',
  ])('passes %s', (path) => expect(classifyPath(path)).toBeUndefined());
});

describe('maskFile', () => {
  function shown(path: string, content: string): string {
    const result = shield.maskFile(path, content);
    if (result.withheld) throw new Error(result.reason);
    expect(shield.maskFile(path, result.text)).toMatchObject({ text: result.text });
    return result.text.replace(/\{\{\w+\}\}/g, '§');
  }

  test.each([
    ['.env', '# Database\nNODE_ENV=production\nPORT=3000\nDEBUG=true\nEMPTY=\nPIN_PASSWORD=§\nexport OWNER="§" # note'],
    ['.env', "URL=postgres://app:§@db.internal/app\n# OLD=§\nREF=${OWNER}\nNOTE='§\n§\n§'\nHOST=db.internal"],
    ['.aws/credentials', '[default]\naws_secret_access_key = §\nregion = eu-west-1'],
    ['.npmrc', 'registry=https://npm.internal/\n//npm.internal/:_authToken=§'],
    ['secrets.yaml', 'db:\n  login: §\n  notes: |\n    §\n  list:\n    - §'],
    ['credentials.json', '{\n  "type": "user",\n  "refresh": "§", "list": ["§"],\n  "active": true\n}'],
    ['.m2/settings.xml', '<server>\n  <username>ci</username>\n  <phrase>§</phrase>\n  <x y="§"/>\n</server>'],
    ['.netrc', 'machine api.internal\n  login ci\n  password §'],
    ['.pgpass', 'db.internal:5432:shop:app:§'],
    ['.git-credentials', 'https://ci:§@git.internal'],
    ['config/master.key', '§\n'],
    ['.ssh/id_rsa', '§\n§'],
  ])('%s shows its names and hides even a plain word', (path, layout) => {
    for (const render of [RENDERINGS.plain, RENDERINGS.crlf, RENDERINGS.numbered]) {
      expect(shown(path, render(layout.replaceAll('§', 'swordfish')))).toBe(render(layout));
    }
  });

  test('a partial read that starts inside a value shows none of it', () => {
    expect(shown('.env', `${random.block(100).join('\n')}"\nPORT=80`)).toBe('§\n§\n§\nPORT=80');
  });

  test('a byte order mark does not hide the first name', () => {
    expect(shown('.env', '\ufeffOWNER=swordfish')).toBe('\ufeffOWNER=§');
  });

  test('a certificate beside a key stays', () => {
    const certificate = armour('CERTIFICATE', random.block(96));
    const content = `${certificate}\n${armour('PRIVATE KEY', random.block(96))}`;
    expect(shown('tls.pem', content)).toBe(`${certificate}\n${armour('PRIVATE KEY', ['§', '§'])}`);
  });

  test('a key store or binary content is withheld, with the reason', () => {
    expect(shield.maskFile('release.jks', 'text')).toEqual({
      withheld: true,
      reason: expect.stringContaining('key store'),
    });
    expect(shield.maskFile('.env', 'A\0=\0b\0')).toEqual({ withheld: true, reason: expect.stringContaining('UTF-8') });
  });

  test('any other file gets the rules alone', () => {
    expect(shown('.env.example', `OWNER=swordfish\nOOPS=${random.githubToken()}`)).toBe('OWNER=swordfish\nOOPS=§');
  });
});
