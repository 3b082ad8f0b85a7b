import { describe, expect, it } from 'vitest';
import { commandHooks } from '../src/hooks/index.ts';
import { whyPatchFails } from '../src/patch.ts';
import { Home, id, meta, patchOf, tokens } from './rollouts.ts';

const payload = (hook_event_name, more) => ({ hook_event_name, session_id: id(1), cwd: '/shop', ...more });

it('reports the context, and where Codex will compact it', async () => {
  const transcript_path = new Home().rollout(id(1), [meta(1), tokens(500), tokens(900)]);
  const { event } = await commandHooks.decode(payload('Stop', { transcript_path }), {});
  expect(event.context).toMatchObject({ tokens: 900, window: 258_400, likelyThreshold: 244_800 });
});

it('asks about a patch by its files alone, since its lines hold real secrets by then', async () => {
  const tool = { tool_name: 'apply_patch', tool_input: { command: patchOf('*** Add File: .env\n+KEY=restored') } };
  const { event } = await commandHooks.decode(payload('PermissionRequest', tool), {});
  expect(event.text).toBe('apply_patch /shop/.env');
});

describe('a patch that Codex would quote in an error', () => {
  const verdict = (body) => {
    const home = new Home();
    home.write('a.txt', 'one\r\n  two\r\nthree\r\n');
    return whyPatchFails(patchOf(body), home.project);
  };

  it.each([
    '*** Update File: a.txt\n@@\n-four\n+five',
    '*** Update File: a.txt\n@@ four\n-two\n+five',
    '*** Update File: a.txt\n@@\n-three\n@@\n-one',
    '*** Update File: a.txt\n@@\n-one\n*** End of File',
    '*** Update File: a.txt\n@@\none',
    '*** Update File: a.txt\n@@\n-one\n*** Update File: a.txt\n@@\n-one',
    '*** Update File: b.txt\n@@\n-one',
    '*** Add File: b.txt\nno plus',
  ])('is found out: %j', (body) => expect(verdict(body)).toBeDefined());

  it.each([
    '*** Update File: a.txt\n@@ one\n-two\n+five\n three\n*** End of File',
    '*** Update File: a.txt\n*** Move to: b.txt\n-one\n+five\n*** Add File: c.txt\n+six',
  ])('is told from one that applies: %j', (body) => expect(verdict(body)).toBeUndefined());
});
