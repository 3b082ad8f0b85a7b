import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { browse, follow, isInView, lacksChromium, openTab, shows, soon } from './browser.ts';
import { archive, engineIn, transcriptIn } from './live.ts';

const FILLER = 'Some ordinary words about the shop.\n\n'.repeat(80);

/** Writes the team's entries, by their names, and opens the list of them. */
async function shelved(entries, scratch = new Scratch().initRepository()) {
  for (const [name, text] of Object.entries(entries)) scratch.write(`.carryon/knowledge/${name}.md`, text);
  const { page, url } = await browse(scratch);
  await openTab(page, url, 'knowledge');
  return { page, url };
}

const titleIs = (page, title) => soon(() => page.locator('article > h2').textContent()).toBe(title);

describe.skipIf(lacksChromium())('entries and plans', () => {
  it('lead by a path to the doc, and not to a note of the same name', async () => {
    const { page } = await shelved({
      'notes/start': '# Start\n\nSee [the note](deploy.md) and [the doc](../docs/deploy.md).',
      'notes/deploy': '# A note on deploys\n',
      'docs/deploy': '# How to deploy\n',
    });
    await follow(page, 'Start');
    await follow(page, 'the doc');
    await titleIs(page, 'How to deploy');
    await page.goBack();
    await follow(page, 'the note');
    await titleIs(page, 'A note on deploys');
  });

  it('have links by id, to a section, to a footnote and under Cites', async () => {
    const scratch = new Scratch().initRepository();
    const { notes } = engineIn(scratch);
    const { entry } = await notes.create({ title: 'Limits', text: `${FILLER}## The ceiling\n\nFive.\n\n${FILLER}` });
    const links = `[By id](${entry.id}#the-ceiling), [below](#café-rules) and a remark[^a].`;
    const text = `${links}\n\n${FILLER}## Café rules\n\n${FILLER}[^a]: The small print.\n`;
    await notes.create({ title: 'Start', text, ref: ['https://example.com/rfc'] });
    const { page } = await shelved({}, scratch);
    await follow(page, 'Start');
    await follow(page, 'below');
    await soon(() => isInView(page.getByRole('heading', { name: 'Café rules' }))).toBe(true);
    await follow(page, /^1$/);
    await soon(() => isInView(page.getByText('The small print.'))).toBe(true);
    expect(await page.getByRole('link', { name: 'example.com' }).getAttribute('href')).toBe('https://example.com/rfc');
    await follow(page, 'By id');
    await soon(() => isInView(page.getByRole('heading', { name: 'The ceiling' }))).toBe(true);
  });

  it('open at their top, also when they have been seen before', async () => {
    const { page } = await shelved({
      'notes/one': `# One\n\n${FILLER}[Onward](two.md)`,
      'notes/two': `# Two\n\n${FILLER}[Back again](one.md)`,
    });
    for (const link of ['One', 'Onward', 'Back again']) await follow(page, link);
    await titleIs(page, 'One');
    await soon(() => page.evaluate('scrollY')).toBe(0);
  });

  it('keep a first heading that is not their title', async () => {
    const scratch = new Scratch().initRepository();
    await engineIn(scratch).plans.create({ title: 'Delivery', text: '# First the queue\n\nThen the rest.' });
    const { page } = await shelved(
      { 'notes/a': '---\ntitle: Backoff\n---\n# Never on a 400\n\nText.', 'notes/b': '# Signing\n\nRaw bodies.' },
      scratch,
    );
    await follow(page, 'Backoff');
    await shows(page, 'Never on a 400');
    await page.goBack();
    await follow(page, 'Signing');
    await shows(page, 'Raw bodies.');
    expect(await page.getByRole('heading', { name: 'Signing' }).count()).toBe(1);
    await follow(page, 'Plans');
    await follow(page, 'Delivery');
    await shows(page, 'First the queue');
  });

  it('show what superseded them, numbers, pins and the plan in hand', async () => {
    const scratch = new Scratch().initRepository();
    await engineIn(scratch).plans.create({ title: 'Delivery', steps: ['Retry', 'Alert'] });
    const { page } = await shelved(
      {
        'adr/0003-poll': '---\nstatus: superseded\nsupersededBy: adr/0007-push\n---\n# Poll for news\n',
        'adr/0007-push': '---\npinned: true\n---\n# Push the news\n',
      },
      scratch,
    );
    const pinned = await page.getByRole('listitem').filter({ hasText: 'Push the news' }).last().innerText();
    expect.soft(pinned).toMatch(/ADR-7\s+pinned/);
    await follow(page, 'Poll for news');
    await shows(page, 'Superseded by Push the news');
    await follow(page, 'Plans');
    await shows(page, 'in hand');
    await follow(page, 'Delivery');
    await shows(page, '2. Alert');
  });

  it('name a tag that is gone, and say that nothing matches it', async () => {
    const { page, url } = await shelved({ 'notes/a': '---\ntags: [webhooks]\n---\n# Backoff\n' });
    await openTab(page, url, 'knowledge?tag=queues');
    expect.soft(await page.getByLabel('Tag').inputValue()).toBe('queues');
    await shows(page, 'No entry matches.');
  });

  it.each(['beside', 'inside'])('are those of the checkout, once a worktree %s it has been removed', async (where) => {
    const scratch = new Scratch();
    scratch.write('send.ts', '');
    scratch.write('.carryon/knowledge/notes/a.md', '---\nref: [send.ts]\n---\n# Backoff\n');
    scratch.write('.carryon/plans/delivery/README.md', '---\ntitle: Delivery\n---\n');
    const worktree = join(scratch.project, where === 'inside' ? '.trees/night' : '../night');
    scratch.initRepository().git('worktree', 'add', worktree);
    const earlier = where === 'beside' ? [transcriptIn(scratch.project).user('By day')] : [];
    await archive(scratch, ...earlier, transcriptIn(worktree).user('By night').reply('Done.').reply('All done.'));
    scratch.git('worktree', 'remove', worktree);
    const { page } = await browse(scratch, '', { cwd: scratch.home });
    await follow(page, /^(?:project|night)$/);
    await follow(page, 'Plans');
    await shows(page, 'Delivery');
    await follow(page, 'Knowledge');
    await follow(page, 'Backoff');
    await titleIs(page, 'Backoff');
    expect(await page.getByRole('main').innerText()).not.toContain('which is gone');
  });

  it('are reached from a hit in a project that has no sessions', async () => {
    const scratch = new Scratch();
    const other = join(scratch.root, 'other');
    mkdirSync(other);
    await engineIn(scratch, other).notes.create({ title: 'Quokkas', text: 'They smile.' });
    const { page } = await browse(scratch, 'search?q=quokkas');
    await follow(page, 'Quokkas');
    await titleIs(page, 'Quokkas');
  });
});
