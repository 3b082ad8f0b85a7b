import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { madeUpToken } from '../test-support/secrets.ts';
import { Claude, injections } from './rig/claude.ts';
import { bash, call, leaks, seen } from './rig/steps.ts';

const PREFIXES = { mod: 'mcp__carryon__', hooks: 'mcp__plugin_carryon_carryon__' };
const PERMISSIONS = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Write,mcp__plugin_carryon_carryon'];
const PITFALL = {
  what: 'Migrations deadlock beside the worker.',
  why: 'Both lock the jobs table.',
  tags: ['Database'],
};
const ID = 'notes/migrations-deadlock-beside-the-worker';

describe.each(['mod', 'hooks'])('knowledge on the %s', (mode) => {
  it("offers a pitfall in a teammate's clone after a pull, and lets the agent fetch it", async () => {
    const [author, teammate] = [await Claude.create(mode), await Claude.create(mode)];
    teammate.git('fetch', author.project, 'main');
    teammate.git('reset', '--hard', 'FETCH_HEAD');
    const [unaware] = await teammate.headless('Run the migration');
    expect(injections(unaware)).toEqual([]);

    const token = madeUpToken();
    const terminal = await author.open([], { permissions: PERMISSIONS });
    const [asked] = await author.turn(terminal, '/carryon:record the deadlock', [
      call(`${PREFIXES[mode]}record`, { ...PITFALL, context: `Seen with ${token}` }),
    ]);
    expect([asked.text, author.git('status', '--porcelain')]).toEqual([expect.stringContaining('**tag\nhints**'), '']);
    await author.turn(terminal, 'Share it with the team', [bash(`carryon note share ${ID}`)]);
    await author.exit(terminal);
    expect(author.json(['note', 'list']).entries).toMatchObject([
      { session: author.json(['sessions']).sessions[0].id },
    ]);
    author.git('add', '-A');
    author.git('commit', '-m', 'Keep a pitfall');

    teammate.git('pull', '--ff-only', author.project, 'main');
    const [offered, fetched] = await teammate.headless(
      'Run the migration',
      [(request) => call(`${PREFIXES[mode]}show`, { id: seen(request, /- (team:\S+):/) })],
      PERMISSIONS,
    );
    expect(injections(offered)).toEqual([expect.stringContaining(`- team:${ID}: Migrations deadlock`)]);
    expect(offered.text).not.toContain(PITFALL.why);
    expect(injections(fetched).at(-1)).toContain(PITFALL.why);
    expect(leaks(teammate, { token })).toEqual([]);
  });

  it('pauses, revises and completes a plan across three sessions', async () => {
    const claude = await Claude.create(mode);
    const first = await claude.open();
    await claude.turn(first, '/carryon:plan new Move to OAuth', [
      bash(`carryon plan new 'Move to OAuth' --body 'By the implicit flow' --step 'Add a client' --step 'Switch over'`),
      claude.writes('client.ts'),
      bash(`carryon plan update --done 1 --reasoning 'One client serves both apps'`),
      bash(`carryon plan pause --note 'Waiting for the redirect URL'`),
    ]);
    await claude.exit(first);

    const second = await claude.open();
    const [named, shown] = await claude.turn(second, 'Take the plan up again', [
      bash('carryon plan resume move && carryon plan show'),
      bash(`carryon plan revise --why 'That flow is retired' --body 'By PKCE\n\n- [ ] Add a verifier'`),
      bash('carryon plan update --start verifier'),
    ]);
    expect(injections(named).join()).toContain('personal:move-to-oauth: Move to OAuth (paused, 1/2 done)');
    expect(injections(shown).at(-1)).toContain('Waiting for the redirect URL');
    await second.type('/compact');
    await second.waitFor('Compacted');
    const [compacted] = await claude.turn(second, 'Go on');
    expect(injections(compacted).join()).toMatch(/## Active plan\n.*\(1\/3 done\).*3\. \[~\] Add a verifier/s);
    await claude.exit(second);

    const third = await claude.open();
    const [briefed] = await claude.turn(third, 'Finish it', [
      bash(`carryon plan update --done 2 --done 3 && carryon plan complete --note 'Shipped'`),
    ]);
    expect(injections(briefed).join()).toContain('Active plan: carryon plan show personal:move-to-oauth');
    await claude.exit(third);

    const { plan, log } = claude.json(['plan', 'show', 'move', '--log']);
    expect(plan).toMatchObject({ status: 'completed', revision: 2, notes: { length: 2 } });
    expect(readFileSync(join(plan.path, 'plan-v1.md'), 'utf8')).toContain('By the implicit flow');
    expect(log).toMatchObject([{ text: 'client.ts' }, { type: 'reasoning' }, { type: 'compaction' }]);
    expect(injections((await claude.headless('Something new'))[0])).toEqual([]);
  });
});

it('lets a subagent record', async () => {
  const claude = await Claude.create('mod');
  claude.model.script([call('mcp__carryon__record', PITFALL), { text: ID }], 'Record this lesson');
  await claude.headless('Keep what we learned', [
    call('Agent', { description: 'Record', prompt: 'Record this lesson', subagent_type: 'general-purpose' }),
  ]);
  expect(claude.json(['note', 'list']).entries).toMatchObject([{ id: `personal:${ID}`, tags: ['database'] }]);
});
