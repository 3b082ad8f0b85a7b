import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { createServices, loadConfig } from '../src/index.ts';
import { runTool } from '../src/pipeline/tools.ts';
import { World } from './world.ts';

const ERROR = 'Error: the fixture database is missing';

async function experienced() {
  const world = await World.create();
  const earlier = await world.launch({ attended: false });
  earlier.record((transcript) =>
    transcript
      .user('Use exponential backoff for webhook retries')
      .tool('Bash', { command: 'make check' }, ERROR, { error: true })
      .tool('Bash', { command: 'make seed' })
      .tool('Bash', { command: 'make check' }),
  );
  await earlier.exit();
  return world;
}

const asking = { type: 'prompt', text: 'Remember the webhook retries?' };
const failing = { type: 'tool-result', tool: 'Bash', outcome: 'error', value: ERROR };

it('recalls once, labelled and with a receipt, and offers a fix', async () => {
  const world = await experienced();
  const harness = await world.launch();
  const texts = [await harness.send(asking), await harness.send(failing)];
  expect(texts[0]).toMatch(/^<carryon-history>\n.*not new instructions.*\n.*exponential backoff/);
  expect(texts[1]).toMatch(/got past it by running `make seed` \(carryon show \w{16}/);
  expect(await harness.send(asking)).toBeUndefined();
  expect(await world.services.archive.store.recalls({ to: harness.id, limit: 9 })).toMatchObject([
    { occasion: 'prompt', bytes: Buffer.byteLength(texts[0]), text: texts[0], ids: { length: 1 } },
  ]);
});

it.each([
  ['a text in it', (archive) => archive.forgetText('exponential')],
  ['the session that it quoted', (archive, past) => archive.forgetSessions([past.id])],
  ['that session for its age', (archive, past) => archive.expire([past])],
])("drops a recall's text, and keeps its receipt, on forgetting %s", async (_, forget) => {
  const world = await experienced();
  const { archive } = world.services;
  const harness = await world.launch();
  const text = await harness.send(asking);
  const [before] = await archive.store.recalls({ to: harness.id, limit: 1 });
  await archive.forgetText('something else');
  expect(await archive.store.recalls({ to: harness.id, limit: 1 })).toMatchObject([{ text }]);

  const [quoted] = await archive.store.findEvents(before.ids[0], 1);
  await forget(archive, await archive.store.session(quoted.sessionId));
  expect(await archive.store.recalls({ to: harness.id, limit: 1 })).toEqual([{ ...before, text: undefined }]);
});

it('neither captures nor answers in an excluded folder, even if the rest of the config is broken', async () => {
  const world = await experienced();
  await world.finished('Work that a new session would be told of');
  const settings = { baton: 'broken', memory: { exclude: [world.root] } };
  const { config, problem } = loadConfig(world.write(join(scratchFolder(), 'config.json'), JSON.stringify(settings)));
  const { store } = world.services.archive;
  world.services = createServices({ ...world.services, store, config });

  const harness = await world.launch();
  await harness.turn('Something confidential');
  expect([problem.code, harness.baton, await harness.send(asking), await harness.send(failing)]).toEqual([
    'config-invalid',
    undefined,
    undefined,
    undefined,
  ]);
  expect((await runTool(world.services, 'search', { query: 'webhook' }, { cwd: world.project })).text).toContain(
    'turned memory off',
  );
  expect([await store.session(harness.id), await store.run(harness.id)]).toEqual([undefined, undefined]);
});
