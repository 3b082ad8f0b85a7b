import { expect, it } from 'vitest';
import { runExample } from '../../../test-support/readme.ts';

it("prints what the README's example says", async () => {
  const { printed, promised } = await runExample(new URL('../README.md', import.meta.url));
  expect(printed).toHaveLength(1);
  expect(printed).toEqual(promised);
});
