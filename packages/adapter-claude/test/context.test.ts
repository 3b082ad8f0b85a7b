import { expect, it } from 'vitest';
import { likelyThreshold } from '../src/context.ts';

// As Claude Code 2.1.358 reported them, or was seen to compact, on a window of a million.
it.each([
  [{}, 367_000],
  [{ DISABLE_AUTO_COMPACT: '1' }, 1_000_000],
  [{ CLAUDE_CODE_AUTO_COMPACT_WINDOW: '50000' }, 67_000],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' }, 490_000],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50', CLAUDE_CODE_AUTO_COMPACT_WINDOW: '200000' }, 90_000],
])('with %j, expects compaction at %i tokens', (env, threshold) => {
  expect(likelyThreshold(1_000_000, env)).toBe(threshold);
});
