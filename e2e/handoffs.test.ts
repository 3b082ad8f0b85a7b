import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { treeOf } from '../test-support/tree.ts';
import { Claude, injections } from './rig/claude.ts';

const GOAL = 'Add rate limiting to the API, and never touch the billing module';
const LIMITER = '/** Limits requests per user. */\nexport class Limiter {}\n';

const runs = (command: string) => ({ calls: [{ tool: 'Bash', input: { command } }] });

describe.each(['mod', 'hooks'])('handoffs on the %s', (mode) => {
  /** A session that has changed files of every kind, with its tools and with the shell. */
  async function working() {
    const claude = await Claude.create(mode);
    for (const path of ['run.sh', 'old.txt', 'app.ts']) claude.write(path, 'old\n');
    claude.write('.gitattributes', '* text=auto\n');
    claude.initRepository();
    const terminal = await claude.open();
    await claude.turn(terminal, GOAL, [
      runs("chmod +x run.sh && rm old.txt && ln -s run.sh start && printf '\\0\\1\\377' > logo.png"),
      runs("printf 'old\\r\\nnew\\r\\n' > app.ts && git add app.ts"),
      claude.writes('src/limiter.ts', LIMITER),
    ]);
    return { claude, terminal };
  }

  it("replays a shared handoff in a teammate's clone, and restores a byte-identical tree", async () => {
    const { claude, terminal } = await working();
    const handoff = "carryon handoff --share --binary --next 'Wire the limiter into app.ts'";
    await claude.turn(terminal, '/carryon:handoff --share', [runs(handoff)]);
    claude.git('add', '.carryon');
    claude.git('commit', '-m', 'Hand off the limiter', '.carryon');

    const teammate = await Claude.create(mode);
    teammate.git('fetch', claude.project, 'main');
    teammate.git('reset', '--hard', 'FETCH_HEAD');
    const theirs = await teammate.open();
    const [baton, ...others] = injections((await teammate.turn(theirs, '/carryon:replay'))[0]);
    expect(others).toEqual([]);
    for (const text of ['UNTRUSTED', GOAL, 'Wire the limiter', 'Hand off the limiter', 'per user. · Limiter'])
      expect(baton).toContain(text);
    expect(teammate.git('status', '--porcelain')).toBe('');

    await teammate.turn(theirs, 'Yes, apply it', [runs(/carryon replay \S+ --apply --yes/.exec(baton)[0])]);
    expect(treeOf(teammate.project)).toEqual(treeOf(claude.project));
  });

  it('takes a snapshot as the client exits, which restores the tree in another clone', async () => {
    const { claude, terminal } = await working();
    await claude.exit(terminal);
    const clone = join(claude.root, 'clone');
    claude.git('clone', '.', clone);
    const [{ sessionId, reason }] = claude.json(['handoff', 'list'], { cwd: clone }).handoffs;
    expect([reason, claude.json(['status']).harnesses[0].mode]).toEqual(['exit', mode]);
    claude.json(['replay', sessionId, '--apply', '--yes'], { cwd: clone });
    expect(treeOf(clone)).toEqual(treeOf(claude.project));
  });
});
