import { expect, it } from 'vitest';
import { readWhen } from '../src/when.ts';

/** A Wednesday. */
const now = new Date('2026-03-11T15:30');

it.each([
  ['2026-03-01', '2026-03-01T00:00', '2026-03-02T00:00'],
  ['2026-02', '2026-02-01T00:00', '2026-03-01T00:00'],
  ['2025', '2025-01-01T00:00', '2026-01-01T00:00'],
  ['2026-03-01T10:00:00Z', '2026-03-01T10:00:00Z'],
  ['12h', '2026-03-11T03:30'],
  ['2 hours ago', '2026-03-11T13:30'],
  [' Yesterday ', '2026-03-10T00:00', '2026-03-11T00:00'],
  ['yesterday 3pm', '2026-03-10T15:00'],
  ['today', '2026-03-11T00:00', '2026-03-12T00:00'],
  ['friday', '2026-03-06T00:00', '2026-03-07T00:00'],
  ['last monday', '2026-03-09T00:00', '2026-03-10T00:00'],
  ['3 days ago', '2026-03-08T00:00', '2026-03-09T00:00'],
  ['2 months ago', '2026-01-11T00:00', '2026-01-12T00:00'],
  ['last week', '2026-03-02T00:00', '2026-03-09T00:00'],
  ['this month', '2026-03-01T00:00', '2026-04-01T00:00'],
  ['June', '2025-06-01T00:00', '2025-07-01T00:00'],
  ['april 2', '2025-04-02T00:00', '2025-04-03T00:00'],
  ['3 March', '2026-03-03T00:00', '2026-03-04T00:00'],
])('reads %j', async (text, from, to = from) => {
  expect(await readWhen(text, now)).toEqual({ from: new Date(from), to: new Date(to) });
});

it.each(['', 'soon', '2026-02-31', '2026-13', '2026-03-01Tx', 'Feb 31', '3/4', '7', '6m', 'yesterday or so'])(
  'refuses %j',
  async (text) => {
    await expect(readWhen(text, now)).rejects.toMatchObject({ code: 'usage', message: expect.stringContaining(text) });
  },
);
