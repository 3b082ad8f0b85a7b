import { storeConformance } from '@carryon/testkit/store';
import { lacks } from '../../../test-support/postgres.ts';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { openPostgresStore } from '../src/index.ts';

withPostgres('on a real server', (server) => {
  const create = async () => {
    const { member } = await server().createTeams({ acme: ['member'] });
    return () => openPostgresStore(member);
  };
  storeConformance('PostgreSQL', create, { nearest: !lacks('pgvector') });
});
