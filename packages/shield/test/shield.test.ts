import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createShield, findPlaceholders, type Masked, restore, scan } from '../src/index.ts';
import { armour, base64, createRandom, RENDERINGS } from './random.ts';

const random = createRandom('shield');
const key = random.hex(64);
const shield = createShield({ key });
const token = random.githubToken();
const password = random.alnum(20);

const unmask = ({ text, secrets }: Masked) =>
  restore(text, (placeholder) => secrets.find((secret) => secret.placeholder === placeholder)?.value).text;

describe('placeholders', () => {
  test('name the kind, and depend on the key', () => {
    const { text, secrets } = shield.mask(`use ${token}.`);
    expect(text).toMatch(/^use \{\{GITHUB_TOKEN_[0-9a-f]{8}\}\}\.$/);
    expect(secrets).toEqual([
      { ruleId: 'github-token', start: 4, end: 44, value: token, placeholder: text.slice(4, -1) },
    ]);
    expect(createShield({ key }).mask(`use ${token}.`).text).toBe(text);
    expect(createShield({ key: 'another' }).mask(`use ${token}.`).text).not.toBe(text);
  });

  test('are the same however a value is found', () => {
    const knowing = createShield({ key, knownValues: [password] });
    const texts = [`DB_PASSWORD=${password}`, `redis://:${password}@cache`, `Bearer ${password}`, `it is ${password}`];
    expect(new Set(texts.map((text) => knowing.mask(text).secrets[0]?.placeholder)).size).toBe(1);
  });

  test('without a key cannot be restored', () => {
    const { text } = createShield().mask(token);
    expect(text).toBe('{{GITHUB_TOKEN_MASKED}}');
    expect(restore(text, () => token)).toEqual({ text, resolved: [], unresolved: [text] });
  });

  test('are not confused with templates', () => {
    expect(findPlaceholders('{{TEMPLATE_VAR}} {{ name }} {{A_12345}} {{SECRET_0a1b2c3d}} {{SECRET_0a1b2c3d}}')).toEqual(
      ['{{SECRET_0a1b2c3d}}'],
    );
  });

  test('are restored literally, and reported when unknown', () => {
    const [known, unknown] = ['{{SECRET_0a1b2c3d}}', '{{SECRET_ffffffff}}'];
    expect(restore(`${known} ${unknown}`, (placeholder) => (placeholder === known ? '$&$1' : undefined))).toEqual({
      text: `$&$1 ${unknown}`,
      resolved: [known],
      unresolved: [unknown],
    });
  });
});

describe('on any text', () => {
  const known = `${random.alnum(8)}"é/${random.alnum(8)}`;
  const knowing = createShield({ key, knownValues: [known], rules: [{ id: 'ticket', pattern: 'T-\\d{4}[^!]{0,30}' }] });
  const pieces = [
    token,
    password,
    known,
    base64(token),
    encodeURIComponent(known),
    `AKIA${random.from('ABCDEFG234')(16)}`,
  ];
  const syntax = [
    'PASSWORD=',
    '"token": "',
    'Bearer ',
    '://u:',
    '@h',
    'T-1234',
    '\\n',
    '\\',
    '%3D',
    '\x1b[0m',
    '\n',
    '\r\n',
  ];
  const piece = fc.oneof(
    fc.constantFrom(...pieces, armour('PRIVATE KEY', random.block(100))),
    fc.constantFrom(...syntax, ' ', '"', '{{', '}}', '...', 'kind: Secret\ndata:\n  a: ', 'Cookie: a='),
    fc.string({ unit: 'binary', maxLength: 6 }),
    fc.string({ maxLength: 12 }),
  );
  const text = fc
    .tuple(fc.array(piece, { maxLength: 14 }), fc.constantFrom(...Object.values(RENDERINGS)))
    .map(([parts, render]) => render(parts.join('')));
  const options = { numRuns: 1500 };

  test('restoring gives the original, and line numbers hold', () => {
    const property = fc.property(text, (original) => {
      const masked = knowing.mask(original);
      expect(unmask(masked)).toBe(original);
      expect(masked.text.split('\n')).toHaveLength(original.split('\n').length);
    });
    fc.assert(property, options);
  });

  test('masking twice changes nothing', () => {
    const property = fc.property(text, (original) => {
      const once = knowing.mask(original).text;
      expect(knowing.mask(once)).toEqual({ text: once, secrets: [] });
    });
    fc.assert(property, options);
  });

  test('a known value never survives', () => {
    fc.assert(
      fc.property(text, text, (before, after) => !knowing.mask(before + known + after).text.includes(known)),
      options,
    );
  });

  test('a secret file round-trips too', () => {
    const path = fc.constantFrom('.env', 'secrets.json', '.netrc', 'id_rsa', '.m2/settings.xml', '.vault-token');
    const property = fc.property(path, text, (name, content) => {
      const result = knowing.maskFile(name, content);
      if (!result.withheld) expect(unmask(result)).toBe(content);
    });
    fc.assert(property, options);
  });

  test('a cut text fits the limit, shows no part of a secret, and is stable', () => {
    const property = fc.property(fc.integer({ min: 60, max: 400 }), (maxLength) => {
      const limited = createShield({ key, maxLength });
      const { text: cut } = limited.mask(`${token} 🔑 `.repeat(20));
      expect(cut.length).toBeLessThanOrEqual(maxLength);
      expect(cut).toMatch(/^(?:\{\{\w+\}\}| |🔑)*\n\[The rest was cut/u);
      expect(limited.mask(cut).text).toBe(cut);
    });
    fc.assert(property);
  });
});

describe('settings', () => {
  test('an allowed value or placeholder passes', () => {
    const { text: placeholder } = shield.mask(token);
    for (const allowed of [token, placeholder]) {
      expect(createShield({ key, allow: [allowed] }).mask(`TOKEN=${token}`).text).toBe(`TOKEN=${token}`);
    }
  });

  test('an allow comment counts only when turned on, on its own line, and not for known values', () => {
    const text = `${token} # carryon:allow\nPASSWORD=${password}`;
    const values = (settings = {}) =>
      createShield(settings)
        .mask(text)
        .secrets.map(({ value }) => value);
    expect(values()).toEqual([token, password]);
    expect(values({ inlineAllow: true })).toEqual([password]);
    expect(values({ inlineAllow: true, knownValues: [token] })).toEqual([token, password]);
  });

  test('a rule can be turned off', () => {
    expect(createShield({ disabledRules: ['password'] }).mask(`PASSWORD=${password}`).secrets).toEqual([]);
  });

  test('a custom rule names its placeholder, and masks only its group', () => {
    const rules = [
      { id: 'badge', pattern: 'badge-\\d{6}' },
      { id: 'door-code', pattern: 'door (\\d{4})', ignoreCase: true, keywords: ['door'] },
    ];
    expect(createShield({ rules }).mask('badge-481516, DOOR 2342').text).toBe(
      '{{BADGE_MASKED}}, DOOR {{SECRET_MASKED}}',
    );
  });
});

describe('maskJson', () => {
  test('uses keys as context, and shares what did not change', () => {
    const input = {
      clean: { list: [1, null, 'text'] },
      password,
      env: [{ name: 'API_KEY', value: password }],
      args: ['--token', password],
      headers: { Authorization: `Basic ${password}`, cookie: `sid=${password}` },
      [token]: true,
    };
    const { value, secrets } = shield.maskJson(input);
    expect(JSON.stringify(value)).not.toMatch(new RegExp(`${password}|${token}`));
    expect(secrets).toHaveLength(6);
    expect(value.clean).toBe(input.clean);
    expect(input.password).toBe(password);
    expect(shield.maskJson(value).value).toBe(value);
  });

  test('leaves media and signed reasoning byte for byte', () => {
    const blocks = [
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: base64(token) } },
      { type: 'image', mimeType: 'image/png', data: base64(token) },
      { type: 'thinking', thinking: token, signature: base64(token) },
      { type: 'redacted_thinking', data: base64(token) },
    ];
    expect(shield.maskJson(blocks).value).toBe(blocks);
  });

  test('masks what only resembles an opaque field', () => {
    const blocks = [
      { type: 'document', source: { type: 'text', media_type: 'text/plain', data: token } },
      { type: 'thinking', thinking: token },
      { type: 'image', data: `see ${token}` },
    ];
    expect(shield.maskJson(blocks).secrets).toHaveLength(3);
  });

  test('keeps a key named __proto__ as data', () => {
    const { value } = shield.maskJson(JSON.parse(`{"__proto__": {"a": "${token}"}}`));
    expect(Object.keys(value)).toEqual(['__proto__']);
  });
});

describe('bad input', () => {
  test('binary data passes, and a token inside it does not', () => {
    const noise = random.bytes(20_000).toString('latin1');
    expect(shield.mask(`${noise}\0${token}\0${noise}`).secrets.map(({ value }) => value)).toEqual([token]);
  });

  // A scan that was quadratic on any of these would not finish.
  test.each([
    '0a',
    'Zm9v',
    'glpat-',
    'eyJ-',
    'password=',
    'key',
    '://a:',
    '\\',
    '%25',
    '-',
    ' ',
    'mysql ',
    'ability ',
    'id,token\n',
  ])('a megabyte of %j does not hide a token after it', (unit) => {
    const text = `${unit.repeat(1_000_000 / unit.length)}\n\n ${token}`;
    expect(scan(text).at(-1)).toMatchObject({ ruleId: 'github-token', end: text.length });
  });
});
