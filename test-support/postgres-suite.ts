import { beforeAll, describe } from 'vitest';
import { lacks, Postgres } from './postgres.ts';

/** A suite with a server of its own, or a skipped one where PostgreSQL is not installed. */
export function withPostgres(name: string, tests: (server: () => Postgres) => void): void {
  describe.skipIf(lacks('postgres'))(name, () => {
    let server: Postgres;
    beforeAll(async () => {
      server = await Postgres.start();
      return () => server.remove();
    }, 60_000);
    tests(() => server);
  });
}
