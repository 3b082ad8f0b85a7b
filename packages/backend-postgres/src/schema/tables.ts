import type { Tables } from '@carryon/backend-sql';
import type { Generated, Kysely } from 'kysely';

type Extended<Name extends keyof Tables, More> = Record<Name, Tables[Name] & More>;

/** The shared tables with the columns that only a server has, and its own tables. */
export type ServerTables = Omit<Tables, 'sessions' | 'vectors'> &
  Extended<'sessions', { visibility: Generated<number>; lasting: Generated<boolean> }> &
  Extended<'vectors', { model: string; vector: number[] }> & {
    terms: { bucket: number; session: number; chunk: number; postings: Record<string, string> };
    shares: { project: string };
    tenants: { tenant: Generated<string>; name: string; retention_days: number | null };
    members: { tenant: string; member: number; name: string };
    logins: { tenant: string; member: number; role: string };
    audit: { tenant: string; at: Generated<Date>; actor: Generated<string>; action: string; subject: string };
  };

/* The same database, as the shared queries know it and as ours do. kysely cannot tell that one extends the other. */
export const shared = (db: Kysely<ServerTables>) => db as unknown as Kysely<Tables>;
export const whole = (db: Kysely<Tables>) => db as unknown as Kysely<ServerTables>;
