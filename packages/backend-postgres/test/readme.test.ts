import { expect, it, vi } from 'vitest';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { runExample } from '../../../test-support/readme.ts';

withPostgres("the README's example", (server) => {
  it('prints what it says', async () => {
    vi.stubEnv('ADMIN_URL', server().url());
    vi.stubEnv('MEMBER_URL', server().url(await server().createRole('ann')));
    const { printed, promised } = await runExample(new URL('../README.md', import.meta.url));
    expect(printed).toHaveLength(1);
    expect(printed).toEqual(promised);
  });
});
