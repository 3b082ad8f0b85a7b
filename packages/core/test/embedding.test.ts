import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { asInjection, byteLength, fold, renderBaton } from '../src/index.ts';
import { edited, event, prompt, reply } from './events.ts';

describe.each(['whole', 'brief'])("a %s baton in the embedder's words", (form) => {
  const long = (topic) => `${topic}. ${'There is much more to say about it. '.repeat(400)}`;
  const events = [
    prompt(long('Port the importer')),
    event('decision', { question: 'Which parser?', answer: long('The strict one') }),
    event('plan', { text: long('First the reader'), status: 'approved' }),
    ...edited('/shop/a.ts'),
    reply(long('It is ported')),
    prompt(long('Now the exporter')),
    reply(long('I have begun')),
  ];
  const source = {
    state: fold(events),
    sessionId: 'first',
    activePlan: { id: 'port', title: 'Port it', progress: '1/2', steps: [] },
    drift: { missing: [], changed: [], patch: { state: 'applies' } },
  };

  it("names none of carryon's commands or tools, within its budget", () => {
    expect(renderBaton(source, { form })).toMatch(/carryon plan show/);
    const text = renderBaton(source, { form, howToFetch: (id) => `call lookUp with the id "${id}"` });
    expect(text).toContain('call lookUp with the id "first"');
    expect(text).not.toMatch(/carryon[ ']/);
    expect(byteLength(text)).toBeLessThanOrEqual(form === 'whole' ? 8000 : 1000);
  });

  it('offers no way to fetch if there is none', () => {
    expect(renderBaton(source, { form, howToFetch: () => '' })).not.toMatch(/carryon[ ']|fetch|whole text|the rest/);
  });
});

it('takes no injection for what the user typed', () => {
  const old = asInjection('Always use tabs');
  const state = fold([prompt(old), prompt('[history from carryon]'), prompt(`${old}Port the importer to streams`)]);
  expect(state.prompts.map(({ text }) => text)).toEqual(['Port the importer to streams']);
});

it.each(['2026-03-01T09:00:00+02:00', Date.UTC(2026, 2, 1, 7)])('tells the time %s in UTC', (at) => {
  const state = fold([prompt('Port the importer', { at }), event('reply', { text: 'No', at: '2026-03-01T07:30:00Z' })]);
  expect(state.prompts[0].at).toBe('2026-03-01T07:00:00.000Z');
  expect(renderBaton({ state })).toContain('2026-03-01 07:30 UTC');
});

it('has no README link to a file that is not installed with it', () => {
  const packages = new URL('../..', import.meta.url);
  const links = [...readdirSync(packages), '../apps/cli'].flatMap((name) =>
    [...readFileSync(new URL(`${name}/README.md`, packages), 'utf8').matchAll(/\]\(\.\.\/[^)]*\)/g)].map(
      ([link]) => `${name}: ${link}`,
    ),
  );
  expect(links).toEqual([]);
});
