import { storeConformance } from '@carryon/testkit/store';
import { lacks } from '../../../test-support/postgres.ts';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { connectToTeam } from '../src/index.ts';

withPostgres('on a real server', (server) => {
  const create = async () => {
    const { member } = await server().createTeams({ acme: ['member'] });
    return async () => (await connectToTeam(member)).store;
  };
  storeConformance('PostgreSQL', create, { nearest: !lacks('pgvector') });
});
