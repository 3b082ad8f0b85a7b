import { existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';

function withConfig(text?: string) {
  const scratch = new Scratch();
  const file = join(scratch.carryonHome, 'config.json');
  if (text !== undefined) scratch.write(file, text);
  return { scratch, file, config: (...args: string[]) => scratch.carryon(['config', ...args]) };
}

it('lists, sets, gets and unsets', () => {
  const { scratch, config } = withConfig();
  expect(config('set', 'handoff.retentionHours', '1.5').stdout).toBe('handoff.retentionHours is 1.5.\n');
  expect(config('get', 'handoff.retentionHours').stdout).toBe('1.5\n');
  expect(scratch.json(['config', 'list']).settings).toContainEqual(
    expect.objectContaining({ key: 'handoff.retentionHours', value: 1.5, default: 72 }),
  );
  expect(scratch.json(['config', 'unset', 'handoff.retentionHours']).value).toBe(72);
  expect(config('unset', 'baton.bytes').status).toBe(0);
});

it('keeps comments, line endings and a linked file', () => {
  const { scratch, file, config } = withConfig();
  const text = '{\r\n  // Small models\r\n  "baton": {\r\n    "bytes": 4000\r\n  }\r\n}\r\n';
  const real = scratch.write('dotfiles.json', text);
  mkdirSync(scratch.carryonHome);
  symlinkSync(real, file);
  config('set', 'baton.bytes', '5000');
  expect(readFileSync(real, 'utf8')).toBe(text.replace('4000', '5000'));
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
});

it.each([
  [['set', 'baton.bytes', '12'], /baton\.bytes cannot be "12".*1500/],
  [['set', 'handoff.share', 'yes'], /handoff\.share cannot be "yes".*boolean/],
  [['set', 'handoff.shar', 'true'], /no setting "handoff\.shar".*handoff\.share/],
  [['get', '__proto__'], /no setting "__proto__"/],
])('refuses %j as wrong usage', (args, message) => {
  const { file, config } = withConfig();
  expect(config(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(existsSync(file)).toBe(false);
});

it('mends bad values one at a time', () => {
  const { config } = withConfig('{"baton": {"bytes": "many", "briefBytes": 1}}');
  expect(config('list')).toMatchObject({ status: 1, stderr: expect.stringContaining('baton.bytes') });
  expect(config('set', 'baton.bytes', '4000').stderr).toContain('baton.briefBytes');
  expect(config('unset', 'baton.briefBytes')).toMatchObject({ status: 0, stderr: '' });
  expect(config('get', 'baton.bytes').stdout).toBe('4000\n');
});

it.each([
  ['{\n"baton": {', 'line 2'],
  ['{"baton": 3}', 'at baton'],
  ['{"baton": {}, "baton": {}}', 'twice'],
])('leaves %j as it is', (text, message) => {
  const { file, config } = withConfig(text);
  expect(config('set', 'baton.bytes', '4000')).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(readFileSync(file, 'utf8')).toBe(text);
});

it('prints the schema that is published', () => {
  const published = readFileSync(new URL('../../../packages/engine/schemas/config.json', import.meta.url), 'utf8');
  expect(withConfig().config('schema').stdout).toBe(published);
});
