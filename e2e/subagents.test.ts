import { expect, it } from 'vitest';
import { Claude } from './rig/claude.ts';
import { Omp } from './rig/omp.ts';
import { call } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const started = (client) =>
  [...new Set(client.model.requests.map(({ kind }) => kind).filter((kind) => kind.startsWith('LANE')))].sort();

/** The first lane's subagent works until `finish` is called. */
function lanes(client, last) {
  const { promise, resolve } = withResolvers();
  client.carryon(['config', 'set', 'guard.agents', 'true']);
  client.model.script([() => promise.then(() => last)], 'LANE_A');
  for (const lane of 'BCDEF') client.model.script([last], `LANE_${lane}`);
  return resolve;
}

function withResolvers() {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

it.each(['mod', 'hooks'])('Claude Code (%s) runs one writer at a time in a worktree', async (mode) => {
  const claude = await Claude.create(mode);
  claude.write(
    '.claude/agents/auditor.md',
    '---\r\nname: auditor\r\ndescription: Reads\r\ntools: Read, Grep\r\n---\r\nAudit.\r\n',
  );
  const finish = lanes(claude, { text: 'Helped.' });
  const agent = (lane, more) =>
    call('Agent', { description: 'Help', prompt: `LANE_${lane} go`, run_in_background: true, ...more });
  const terminal = await claude.open();
  const play = async (prompt, steps) => {
    claude.model.script([...steps, { text: `After ${prompt}.` }]);
    await terminal.type(prompt);
    await terminal.waitFor(`After ${prompt}.`);
  };
  await play('one', [agent('A')]);
  await play('two', [agent('B'), agent('C', { subagent_type: 'auditor' }), agent('D', { isolation: 'worktree' })]);
  expect(claude.mainRequests().at(-1).text).toContain('isolation: "worktree"');
  await until(
    () => started(claude).length === 3,
    () => started(claude).join(),
  );
  finish();
  await until(
    () =>
      claude
        .mainRequests()
        .at(-1)
        .text.match(/<status>completed/g)?.length === 3,
    () => terminal.screen(),
  );
  await play('three', [agent('E')]);
  await until(
    () => started(claude).includes('LANE_E'),
    () => terminal.screen(),
  );
  expect(started(claude)).toEqual(['LANE_A', 'LANE_C', 'LANE_D', 'LANE_E']);
});

it('omp does so too, and lets one more through after a bypass', async () => {
  const omp = await Omp.create({ config: { async: { enabled: true } } });
  const finish = lanes(omp, call('yield', { data: 'Helped.' }));
  const tasks = (...each) =>
    call('task', {
      context: 'Help',
      tasks: each.map(([lane, agent = 'task']) => ({ name: `Helper${lane}`, agent, task: `LANE_${lane} go` })),
    });
  // A headless omp may exit as soon as a turn ends, so the turn goes on until the writers have ended and one more is let in.
  const insist = () => {
    if (started(omp).includes('LANE_E')) return { text: 'Done.' };
    omp.model.script([insist]);
    return { ...tasks(['E']), delayMs: 500 };
  };
  const requests = await omp.headless('Share it out', [
    tasks(['B'], ['F']),
    tasks(['A']),
    tasks(['B']),
    tasks(['C', 'scout']),
    () => omp.carryon(['guard', 'bypass']) && tasks(['D']),
    async () => {
      await until(
        () => started(omp).length === 3,
        () => started(omp).join(),
      );
      finish();
      return insist();
    },
  ]);
  expect(requests.at(-1).text).toContain('isolated: true');
  expect(started(omp)).toEqual(['LANE_A', 'LANE_C', 'LANE_D', 'LANE_E']);
});
