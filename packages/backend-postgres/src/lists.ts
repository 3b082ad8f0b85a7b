import { type SqlBool, sql } from 'kysely';

/** `Connection.among`. */
export const among = (column: string, items: string[] | number[]) => sql<SqlBool>`${sql.ref(column)} = any(${items})`;
