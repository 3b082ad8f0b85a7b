import type { Administration } from '@carryon/backend-postgres';
import { usageError } from '../../arguments.ts';
import { carryon } from '../../carryon.ts';

/** The server that the environment names, if it names one. */
export function environmentUrl(): string | undefined {
  const { CARRYON_DATABASE_URL, PGHOST, PGDATABASE } = process.env;
  return CARRYON_DATABASE_URL || (PGHOST || PGDATABASE ? 'postgres://' : undefined);
}

export async function administer(run: (administration: Administration) => Promise<void>): Promise<void> {
  const url = environmentUrl();
  if (!url)
    throw usageError(
      'No database is named.',
      "Set CARRYON_DATABASE_URL, or the PG* variables, to its administrator's login.",
    );
  await carryon.team.checkChoiceOfServer();
  const { Administration } = await import('@carryon/backend-postgres');
  const administration = new Administration(url);
  try {
    await run(administration);
  } finally {
    await administration.close();
  }
}
