import { CarryonError, type Store } from '@carryon/core';
import { sql } from 'kysely';
import { addressOf } from '../address.ts';
import { type Database, openDatabase } from '../driver.ts';
import { checkFormat, FORMAT, migrate, readFormat, takeTurn } from '../schema/migrate.ts';
import { standingOf } from '../standing.ts';
import { PostgresStore } from '../store.ts';
import { pgvectorSchema } from '../vectors.ts';
import { addMember, listMembers, type Member, removeMember } from './members.ts';
import { type Expired, prune } from './retention.ts';
import { addTenant, findTenant, listTenants, removeTenant, type Tenant } from './tenants.ts';

/** Stands in the audit log for the database as a whole. */
const NO_TENANT = '00000000-0000-0000-0000-000000000000';
const OLDEST_SERVER = 15;

export interface ServerStatus {
  server: string;
  version: string;
  /** The schema's: 0 before the first migration, and absent if this role may not look. */
  format?: number;
  /** The format that this carryon uses. */
  expectedFormat: number;
  pgvector: boolean;
  isAdministrator: boolean;
}

export interface AuditEntry {
  at: string;
  /** Absent for the database as a whole. */
  tenant?: string;
  actor: string;
  action: string;
  subject: string;
}

/** What the owner of the schema, or a superuser, can do. Each change is atomic, and is written to the audit log. */
export class Administration {
  /** Names the server, without the password. */
  readonly server: string;
  readonly #db: Database;

  /** It connects on first use. `env` has the `PG*` variables that fill in what `url` leaves out. */
  constructor(url: string, env: Record<string, string | undefined> = process.env) {
    const address = addressOf(url, env);
    this.server = address.name;
    this.#db = openDatabase(address);
  }

  /** Any role may ask. */
  async status(): Promise<ServerStatus> {
    const standing = await standingOf(this.#db);
    return {
      server: this.server,
      version: await this.#setting(this.#db, 'server_version'),
      format: standing?.hasSchema && !standing.usesSchema ? undefined : await readFormat(this.#db),
      expectedFormat: FORMAT,
      pgvector: (await pgvectorSchema(this.#db)) !== undefined,
      isAdministrator: standing?.administers ?? false,
    };
  }

  /** Creates or upgrades the schema, and turns pgvector on if it can. Several may start at once. */
  migrate(): Promise<{ from: number; to: number }> {
    return this.#inTurn(async (db) => {
      const version = await this.#setting(db, 'server_version');
      const encoding = await this.#setting(db, 'server_encoding');
      if (Number.parseInt(version, 10) < OLDEST_SERVER || !['UTF8', 'SQL_ASCII'].includes(encoding)) {
        const remedy = `Use PostgreSQL ${OLDEST_SERVER} or later, and a database with the encoding UTF8.`;
        throw new CarryonError('server-unfit', `${this.server} is PostgreSQL ${version}, in ${encoding}.`, remedy);
      }
      const standing = await standingOf(db);
      if (standing?.hasSchema && !standing.administers) throw this.#notAdministrator();
      const from = await migrate(db, this.server).catch((error: unknown) => {
        throw CarryonError.is(error) && /permission denied|must have/.test(error.message)
          ? this.#notAdministrator()
          : error;
      });
      if (from < FORMAT) await record(db, NO_TENANT, 'migrate', `from format ${from} to ${FORMAT}`);
      return { from, to: FORMAT };
    });
  }

  /** False if it was there already. */
  addTenant(name: string): Promise<boolean> {
    return this.#change((db) => addTenant(db, name));
  }

  async tenants(): Promise<Tenant[]> {
    return listTenants(await this.#checked());
  }

  /** With no `days`, its sessions are kept for good. Nothing is removed until {@link prune}. */
  setRetention(name: string, days?: number): Promise<void> {
    return this.#change(async (db) => {
      const tenant = await findTenant(db, name);
      await db
        .updateTable('tenants')
        .set({ retention_days: days ?? null })
        .where('tenant', '=', tenant)
        .execute();
    });
  }

  /** Removes the sessions that are past their tenant's retention. */
  async prune({ now = new Date(), dryRun = false } = {}): Promise<Expired[]> {
    return prune(await this.#checked(), this.server, { now, dryRun });
  }

  /** The stores of a tenant's members, to export from. They are open until this is closed. */
  exportTenant(name: string): Promise<{ member: string; store: Store }[]> {
    return this.#change(async (db) => {
      const tenant = await findTenant(db, name);
      await record(db, tenant, 'export-tenant', name);
      const members = await db
        .selectFrom('members')
        .selectAll()
        .where('tenant', '=', tenant)
        .orderBy('member')
        .execute();
      return members.map(({ member: owner, name: member }) => ({
        member,
        store: new PostgresStore(this.#db, this.server, { tenant, owner }),
      }));
    });
  }

  /** Deletes all that it has, but for its entries in the audit log. */
  removeTenant(name: string): Promise<void> {
    return this.#change((db) => removeTenant(db, name));
  }

  /** Admits a login role that exists already. False if it was a member. */
  addMember(tenant: string, role: string): Promise<boolean> {
    return this.#change((db) => addMember(db, tenant, role));
  }

  async members(tenant?: string): Promise<Member[]> {
    return listMembers(await this.#checked(), tenant);
  }

  /** Its sessions stay, and what it shared stays shared, unless they go `withData`. */
  removeMember(tenant: string, role: string, { withData = false } = {}): Promise<void> {
    return this.#change((db) => removeMember(db, tenant, role, withData));
  }

  /** The latest first. A tenant that has been removed is still found by its name. */
  async audit({ tenant, limit }: { tenant?: string; limit: number }): Promise<AuditEntry[]> {
    const { rows } = await sql<Omit<AuditEntry, 'at' | 'tenant'> & { at: Date; name: string | null }>`
      select at, name, actor, action, subject from carryon.audit
      left join (select tenant, subject as name from carryon.audit where action = 'add-tenant') as named using (tenant)
      where ${tenant === undefined ? sql`true` : sql`name = ${tenant}`} order by at desc limit ${limit}`.execute(
      await this.#checked(),
    );
    return rows.map(({ at, name, ...entry }) => ({ at: at.toISOString(), tenant: name ?? undefined, ...entry }));
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  #inTurn<T>(run: (db: Database) => Promise<T>): Promise<T> {
    return this.#db.transaction().execute(async (db) => {
      await takeTurn(db);
      return run(db);
    });
  }

  #change<T>(run: (db: Database) => Promise<T>): Promise<T> {
    return this.#inTurn(async (db) => run(await this.#checked(db)));
  }

  async #checked(db = this.#db): Promise<Database> {
    const standing = await standingOf(db);
    if (standing?.hasSchema && !standing.administers) throw this.#notAdministrator();
    checkFormat(await readFormat(db), this.server);
    return db;
  }

  async #setting(db: Database, name: string): Promise<string> {
    return (await sql<{ value: string }>`select current_setting(${name}) as value`.execute(db)).rows[0]?.value ?? '';
  }

  #notAdministrator(): CarryonError {
    return new CarryonError(
      'not-administrator',
      `The role of ${this.server} does not administer carryon's schema.`,
      'Use a superuser, or the owner of the database with CREATEROLE.',
    );
  }
}

async function record(db: Database, tenant: string, action: string, subject: string): Promise<void> {
  await db.insertInto('audit').values({ tenant, action, subject }).execute();
}
