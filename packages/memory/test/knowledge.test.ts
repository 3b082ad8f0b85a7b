import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import {
  addEntry,
  changePlan,
  createPlan,
  findEntry,
  Library,
  leadingEntries,
  listEntries,
  previewFix,
  replaceEntry,
  reviewHealth,
  reviewTopic,
  reviseEntry,
  searchEntries,
  shareEntry,
  withAutodoc,
} from '../src/knowledge/internal.ts';

function open() {
  const root = scratchFolder();
  const library = new Library({
    home: join(root, 'home'),
    projectDir: join(root, 'home/project'),
    worktree: join(root, 'checkout'),
    mask: (text) => text.replace(/hunter\d+/g, '{{PASSWORD_1}}'),
    now: () => new Date('2026-06-01T12:00'),
  });
  const put = (file, text, scope = 'team') => {
    const path = library.entries[scope].pathOf(file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  };
  const add = async (entry, scope = 'personal') =>
    (await addEntry(library, scope, { kind: 'note', body: 'Text', ...entry })).entry;
  return { root, library, put, add };
}

const page = (fields, body = 'Text') => `---\n${fields.replaceAll('; ', '\n')}\n---\n\n${body}\n`;

describe('a file as people save it', () => {
  const clean = page('title: Retries; created: 2026-03-14; tags: [flaky-tests, ci]', 'One\n\nTwo');

  const days = ['2026/3/14', '14.03.2026', '3/14/2026', 'March 14th, 2026', '14 Mar 2026', '2026-03-14T09:30:00Z'];
  const tags = [' Flaky Tests, CI', ' flaky_tests ci', ' #flaky-tests #ci', '\n  - flaky-tests\n  - ci'];

  it.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a BOM', `\ufeff${clean}`],
    ...tags.map((text) => [`tags:${text}`, clean.replace(' [flaky-tests, ci]', text)]),
    ...days.map((text) => [text, clean.replace('2026-03-14', text)]),
  ])('loads with %j', (_, text) => {
    const { library, put } = open();
    put('notes/a.md', text);
    expect(listEntries(library).entries).toMatchObject([
      { title: 'Retries', created: '2026-03-14', tags: ['flaky-tests', 'ci'], body: 'One\n\nTwo\n', warnings: [] },
    ]);
  });

  it.each(['\n', '\r\n', '\r'])(
    'reads and changes a checklist, a registry and a marked doc that end lines in %j',
    async (end) => {
      const { library, put, add } = open();
      const saved = (...lines) => lines.join(end) + end;
      const plan = await createPlan(library, 'team', { title: 'Move', revisions: [''] });
      const checklist = join(plan.path, 'checklist.md');
      writeFileSync(checklist, saved('# Steps', '- [ ] Pack', '- [ ] Drive'));
      await changePlan(library, plan, { done: ['pack'], drop: ['drive'], add: ['Unpack'] });
      expect(readFileSync(checklist, 'utf8')).toBe(saved('# Steps', '- [x] Pack', '- [ ] Unpack'));

      const registry = put('TAGS.md', saved('# Tags', '- `workflow`'));
      expect((await add({ title: 'A', tags: ['work-flows', 'ci'] }, 'team')).tags).toEqual(['workflow', 'ci']);
      expect(readFileSync(registry, 'utf8')).toBe(saved('# Tags', '- `ci`', '- `workflow`'));

      const marked = (text) => saved('Ours', '<!-- AUTODOC:START -->', text, '<!-- AUTODOC:END -->');
      expect(withAutodoc(marked('Old'), 'a.md', 'New')).toBe(marked('New'));
    },
  );

  it('loads with no front matter, and does not guess at a date that could be two', () => {
    const { library, put } = open();
    put('adr/0007-use-queues.md', '# Use queues\n\nText');
    put('notes/dated.md', page('created: 03/01/2026'));
    expect(listEntries(library).entries).toMatchObject([
      { title: 'Use queues', kind: 'adr', number: 7, status: 'active' },
      { title: 'dated', warnings: ['created is "03/01/2026": write it as YYYY-MM-DD'] },
    ]);
  });

  it('names the file and line of bad YAML and of a conflict, and loads the rest', () => {
    const { library, put } = open();
    const paths = [
      put('notes/bad.md', page('title: Fine; author: a: b')),
      put('notes/conflict.md', page('title: Fine', '<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> main')),
    ];
    put('notes/quoting.md', page('title: On conflicts', '```\n<<<<<<< HEAD\n```'));
    expect(listEntries(library)).toMatchObject({
      entries: [{ title: 'On conflicts' }],
      problems: [expect.stringContaining(`${paths[0]}, line 3`), `${paths[1]}, line 5: a merge conflict starts here.`],
    });
  });

  it('keeps unknown fields, comments, line endings and what its owner wrote through an edit', async () => {
    const { library, put } = open();
    const saved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
    const fields = '# Ask first; title: Retries # short; owner: {team: core}; updated: ';
    const path = put('notes/a.md', saved(page(`${fields}2026-01-01`, '<!-- x -->\nhunter1')));
    await reviseEntry(library, findEntry(library, 'a'), (_, body) => ({ body: `${body}hunter2` }));
    expect(readFileSync(path, 'utf8')).toBe(saved(page(`${fields}2026-06-01`, '<!-- x -->\nhunter1\n{{PASSWORD_1}}')));
  });
});

describe('writing', () => {
  it.each(['../../escape', '/etc/passwd', '..\\..\\escape', '..', 'CON', 'README', '\0', '認証'.repeat(200)])(
    'keeps the title %j inside its folder',
    async (title) => {
      const { library, add } = open();
      expect(dirname((await add({ title })).path)).toBe(library.entries.personal.pathOf('notes'));
      expect(dirname((await createPlan(library, 'team', { title, revisions: [''] })).path)).toBe(
        library.plans.team.root,
      );
    },
  );

  it('follows no link that came with the repository', async () => {
    const { root, library, put, add } = open();
    mkdirSync(join(root, 'outside'));
    writeFileSync(join(root, 'outside/private.md'), 'Private');
    put('TAGS.md', '');
    symlinkSync(join(root, 'outside'), library.entries.team.pathOf('notes'));
    symlinkSync(join(root, 'outside/private.md'), library.entries.team.pathOf('link.md'));
    await expect(add({ title: 'New' }, 'team')).rejects.toThrow('is a link');
    expect([listEntries(library).entries, readdirSync(join(root, 'outside'))]).toEqual([[], ['private.md']]);
  });

  it('refuses to replace a file that has changed meanwhile', async () => {
    const { library, put } = open();
    const path = put('notes/a.md', page('title: Theirs'));
    const filed = { shelf: library.entries.team, file: 'notes/a.md' };
    await expect(replaceEntry(library, filed, page('title: Mine'), page('title: Old'))).rejects.toThrow('meanwhile');
    expect(readFileSync(path, 'utf8')).toBe(page('title: Theirs'));
  });

  it("gives a shared ADR the team's next number, and has links follow it", async () => {
    const { library, put, add } = open();
    put('adr/0004-old.md', page('title: Old'));
    const adr = await add({ kind: 'adr', title: 'Use queues' });
    await add({ title: 'Queue pitfalls', see: [adr.name] });
    expect((await shareEntry(library, adr)).entry.id).toBe('team:adr/0005-use-queues');
    expect([existsSync(adr.path), findEntry(library, 'Queue pitfalls').see]).toEqual([
      false,
      ['team:adr/0005-use-queues'],
    ]);
  });

  it('shares the descriptions of tags, and no entry that holds a secret', async () => {
    const { library, put } = open();
    put('TAGS.md', '- `jobs`: Background work', 'personal');
    put('notes/plain.md', page('tags: jobs'), 'personal');
    const path = put('notes/secret.md', 'Use hunter1', 'personal');
    await shareEntry(library, findEntry(library, 'plain'));
    await expect(shareEntry(library, findEntry(library, 'secret'))).rejects.toThrow('holds a secret');
    expect(library.entries.team.read('TAGS.md')).toContain('- `jobs`: Background work');
    expect(readFileSync(path, 'utf8')).toBe('Use hunter1');
  });

  it('changes nothing in a plan unless every step that is named exists', async () => {
    const { library } = open();
    const plan = await createPlan(library, 'personal', { title: 'Move', revisions: ['- [ ] Pack\n- [ ] Unpack'] });
    const change = { revision: { text: 'Anew' }, done: ['1', 'drive'] };
    await expect(changePlan(library, plan, change)).rejects.toThrow('No step matches "drive"');
    expect(await changePlan(library, plan, { done: ['unp'] })).toMatchObject({
      revision: 1,
      steps: [{ state: 'pending' }, { state: 'done' }],
    });
  });
});

describe('finding', () => {
  it('sees an edit at once, also one that keeps the size', async () => {
    const { library, put } = open();
    const found = async (query) => (await searchEntries(library, query)).hits.map(({ id }) => id);
    put('notes/a.md', 'The gateway uses zebra');
    expect(await found('zebra')).toEqual(['team:notes/a']);
    put('notes/a.md', 'The gateway uses okapi');
    expect([await found('zebra'), await found('okapi')]).toEqual([[], ['team:notes/a']]);
  });

  it('gives a plan once, however many of its files hold the words', async () => {
    const { library } = open();
    await createPlan(library, 'team', { title: 'OAuth move', revisions: ['OAuth', '- [ ] OAuth client'] });
    expect((await searchEntries(library, 'oauth')).hits).toMatchObject([{ id: 'team:oauth-move', kind: 'plan' }]);
  });

  it('leads with what is pinned, then what bears on the work, then what is fresh', async () => {
    const { library, add } = open();
    await add({ title: 'Fresh' });
    await add({ title: 'Old', created: '2025-01-01' });
    await add({ title: 'Webhooks', created: '2024-01-01' });
    await add({ title: 'Pinned', created: '2023-01-01', pinned: true });
    await add({ title: 'Draft on webhooks', status: 'draft' });
    const { entries, total } = leadingEntries(library, { limit: 3, work: 'fix/webhook-retry' });
    expect([entries.map(({ title }) => title), total]).toEqual([['Pinned', 'Webhooks', 'Fresh'], 4]);
  });
});

describe('review', () => {
  function neglected() {
    const opened = open();
    const { put } = opened;
    put('TAGS.md', '- `workflow`\n- `ci`\n- `dusty`\n');
    put('notes/old.md', page('updated: 2026-03-02; tags: [ci]; see: [notes/gone]', 'The limit is `30` at most.'));
    put('notes/recent.md', page('updated: 2026-03-03; tags: [ci, workflow]; ref: [lost.ts]', 'Use hunter1'));
    put('notes/stray.md', page('updated: 2026-06-01; tags: [work-flows, novel]', '[a](missing.md)'));
    put('adr/0001-a.md', page('updated: 2026-06-01', '[b](0001-b.md)'));
    put('adr/0001-b.md', page('updated: 2026-06-01'));
    return opened;
  }
  const listed = async (library) => (await reviewHealth(library)).findings.map((f) => `${f.type} ${f.subject}`);

  it('finds each kind of neglect', async () => {
    expect(await listed(neglected().library)).toEqual([
      'secret team:notes/recent',
      'broken-link team:notes/old',
      'broken-link team:notes/stray',
      'missing-file team:notes/recent',
      'duplicate-number team:adr/0001-b',
      'stale team:notes/old',
      'orphan team:notes/old',
      'orphan team:notes/recent',
      'orphan team:notes/stray',
      'unlinked team:notes/recent',
      'similar-tags work-flows',
      'unregistered-tag work-flows',
      'unregistered-tag novel',
      'unused-tag dusty',
    ]);
  });

  it('leaves only what needs judgement once its fixes are made', async () => {
    const { library } = neglected();
    for (const fix of (await reviewHealth(library)).findings.flatMap(({ fixes = [] }) => fixes)) {
      const preview = previewFix(library, fix);
      expect(preview.diff).not.toContain('hunter1');
      await preview.apply();
    }
    expect(await listed(library)).toEqual([
      'broken-link team:notes/stray',
      'duplicate-number team:adr/0001-b',
      'stale team:notes/old',
      'orphan team:notes/stray',
      'unlinked team:notes/stray',
    ]);
  });

  it('removes a citation of a lost file however it is spelt, and offers no fix that it cannot make', async () => {
    const { library, put } = open();
    put('notes/a.md', page('ref: [lost.ts:12, ./gone.ts#L3, https://example.com]; supersededBy: notes/nothing'));
    const { findings } = await reviewHealth(library);
    for (const fix of findings.flatMap(({ fixes = [] }) => fixes)) await previewFix(library, fix).apply();
    expect(findEntry(library, 'a').ref).toEqual(['https://example.com']);
  });

  it('asks of a topic what can be checked', async () => {
    expect(await reviewTopic(neglected().library, 'limit')).toMatchObject([
      {
        summary: 'The limit is `30` at most.',
        questions: [expect.stringContaining('91 days ago'), 'Is this still true? "The limit is `30` at most."'],
      },
    ]);
  });
});
