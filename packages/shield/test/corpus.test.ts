import { expect, test } from 'vitest';
import { scan } from '../src/index.ts';
import { corpus, type Sample } from './corpus/index.ts';

const samples = [...corpus('corpus', 10)];
const secrets = samples.filter(({ secret }) => secret !== undefined);

function survives({ text, secret = '' }: Sample): boolean {
  const at = text.indexOf(secret);
  return !scan(text).some(({ start, end }) => start <= at && end >= at + secret.length);
}

test('at least 98% of the secrets are wholly removed, and most of every kind', () => {
  const missed = secrets.filter(survives);
  expect(missed.length / secrets.length, JSON.stringify(missed, null, 1)).toBeLessThanOrEqual(0.02);
  const weak = missed.filter(({ kind }) => missed.filter((other) => other.kind === kind).length > 3);
  expect(weak).toEqual([]);
});

test('no look-alike is touched', () => {
  expect(samples.filter(({ text, secret }) => secret === undefined && scan(text).length > 0)).toEqual([]);
});
