import { describe, expect, it } from 'vitest';
import { Claude, injections } from './rig/claude.ts';
import { Omp, shell, write } from './rig/omp.ts';
import { bash, strayNotices } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const TASK = 'Find out why the totals are a cent short, and mend it';
const FINDING =
  'The cause is that each line is rounded down before the sum is taken, so the lost fractions add up to a cent.';
const ERROR = 'src/total.js:7: expected 1000, got 999';
const UNCOMMITTED = /## Files edited\n- src\/total.js\n- made.txt\nThese edits are not committed/;

const CLIENTS = {
  'Claude Code, on the mod': { create: () => Claude.create('mod'), run: bash },
  'Claude Code, on hooks': { create: () => Claude.create('hooks'), run: bash },
  omp: {
    create: () => Omp.create({ config: { compaction: { keepRecentTokens: 10, methodOrder: ['soft'] } } }),
    run: shell,
  },
};

describe.each(Object.entries(CLIENTS))(
  'in %s, the model is sent the finding, the error and the uncommitted files',
  (_, { create, run }) => {
    /** The steps commit one file, change two more, and end on a test whose exit status a pipe hides. */
    async function atWork() {
      const client = await create();
      client.write('check.js', `console.log('not ok 1 - total\\n  ${ERROR}'); process.exit(1);`);
      client.write('package.json', JSON.stringify({ scripts: { test: 'node check.js' } }));
      client.git('add', '.');
      client.git('commit', '-m', 'Add the check');
      const writes = (path) => (client instanceof Omp ? write(path) : client.writes(path));
      const steps = [
        writes('notes.md'),
        run('git add notes.md && git -c user.name=Dev -c user.email=dev@example.com commit -m "Note the symptom"'),
        { ...writes('src/total.js'), text: FINDING },
        run('echo made > made.txt'),
        run('npm test 2>&1 | tail -30'),
      ];
      return { client, steps, terminal: await client.open() };
    }

    function expectEverything(baton) {
      for (const text of [TASK, FINDING, ERROR, 'Note the symptom']) expect(baton).toContain(text);
      expect(baton).toMatch(UNCOMMITTED);
    }

    async function expectTold(client, terminal, line) {
      // The line may be wrapped.
      await terminal.waitFor(new RegExp(line.replaceAll(' ', '\\s+'), 's'));
      expect(strayNotices(client)).toEqual([]);
    }

    const delivered = (client, terminal) =>
      until(
        () => client.json(['status']).receipts.length === 1,
        () => terminal.screen(),
      );

    it('after /compact', async () => {
      const { client, steps, terminal } = await atWork();
      await client.turn(terminal, TASK, steps);
      await terminal.type('/compact keep the API freeze in mind');
      await delivered(client, terminal);
      const [baton] = injections((await client.turn(terminal, 'What is left to do here?'))[0]);
      expectEverything(baton);
      expect(baton).not.toContain('A summary that keeps no detail');
      expect(baton).toContain('keep the API freeze in mind');
      await expectTold(client, terminal, 'carryon: Your work on ".+" was carried over into the new context');
    });

    it('after /clear and "please carry on", with nothing to fetch', async () => {
      const { client, steps, terminal } = await atWork();
      await client.turn(terminal, TASK, steps);
      await terminal.type('/clear');
      await delivered(client, terminal);
      const [brief, baton] = injections((await client.turn(terminal, 'please carry on with what we were doing'))[0]);
      for (const text of [TASK, FINDING, ERROR, 'src/total.js']) expect(brief).toContain(text);
      expectEverything(baton);
      await expectTold(client, terminal, 'carryon: A summary of your work .* that you just cleared.*Your work on');
    });

    it('after kill -9', async () => {
      const { client, steps, terminal } = await atWork();
      client.model.script([...steps, run('/bin/sleep 300')]);
      await terminal.type(TASK);
      await client.killDuring(terminal, 'sleep 300');
      await client.waitForOrphans();
      const next = await client.open();
      expectEverything(injections((await client.turn(next, 'go on'))[0])[0]);
      await expectTold(client, next, 'from your (Claude Code|omp) session, which was cut off');
    });
  },
);
