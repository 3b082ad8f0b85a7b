import { expect, test } from 'vitest';
import { Codex, shell } from './rig/codex.ts';

test('a session is found in the archive', async () => {
  const codex = await Codex.create();
  await codex.trustHooks();
  const requests = await codex.headless('Add tax to the cart.', [shell('echo $((6 * 7))-cents')]);
  expect(requests[1]?.text).toContain('42-cents');
  const terminal = await codex.open();
  await codex.turn(terminal, 'Round it.');
  await codex.exit(terminal);
  codex.json(['ingest']);
  expect(codex.json(['sessions', '--all']).sessions).toHaveLength(2);
});
