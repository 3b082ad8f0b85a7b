import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, chownSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Administration } from '@carryon/backend-postgres';
import pg from 'pg';

const NOBODY = 65_534;
/** PostgreSQL and PgBouncer refuse to run as root. */
const OWNER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

const FOLDERS = [
  process.env.POSTGRES_BIN,
  spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim(),
  ...(process.env.PATH ?? '').split(delimiter),
  '/usr/sbin',
];

/** In POSTGRES_BIN, or else where the system has it. */
function findProgram(name: string): string | undefined {
  return FOLDERS.flatMap((folder) => (folder ? join(folder, name) : [])).find(existsSync);
}

function hasPgvector(): boolean {
  const config = findProgram('pg_config');
  const shared = config && execFileSync(config, ['--sharedir'], { encoding: 'utf8' }).trim();
  return shared !== undefined && existsSync(join(shared, 'extension/vector.control'));
}

/** Whether tests that need `what` must be skipped. It says so if they must, and under NO_SKIPS=1 it fails. */
export function lacks(what: 'postgres' | 'pgbouncer' | 'pgvector'): boolean {
  if (findProgram('initdb') && (what === 'pgvector' ? hasPgvector() : findProgram(what))) return false;
  if (process.env.NO_SKIPS === '1') throw new Error(`${what} is not installed, and NO_SKIPS=1 allows no skip.`);
  process.stderr.write(
    `Skipping the tests that need ${what}: it is not installed. POSTGRES_BIN can name its folder.\n`,
  );
  return true;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Runs plain SQL as whoever `url` logs in as, and returns the last statement's rows. */
export async function query(url: string, text: string, values?: unknown[]): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return [await client.query(text, values)].flat().at(-1)?.rows ?? [];
  } finally {
    await client.end();
  }
}

/** A throw-away server on loopback, which asks every role for its password. */
export class Postgres {
  readonly folder = mkdtempSync(join(tmpdir(), 'carryon-pg-'));
  readonly password = `pw${randomBytes(9).toString('hex')}`;
  readonly #data = join(this.folder, 'data');
  readonly #stops: (() => unknown)[] = [];
  #names = 0;

  private constructor(readonly port: number) {}

  /** `settings` are lines for postgresql.conf. */
  static async start(settings = ['fsync = off']): Promise<Postgres> {
    const server = new Postgres(await freePort());
    if (OWNER.uid) chownSync(server.folder, NOBODY, NOBODY);
    const password = server.write('password', server.password);
    await server.run(
      'initdb',
      '-D',
      server.#data,
      '-U',
      'postgres',
      '-A',
      'scram-sha-256',
      `--pwfile=${password}`,
      '-E',
      'UTF8',
      '--locale=C',
      '--no-sync',
    );
    server.#configure([
      `port = ${server.port}`,
      "listen_addresses = '127.0.0.1'",
      `unix_socket_directories = '${server.folder}'`,
      ...settings,
    ]);
    await server.resume();
    return server;
  }

  get pid(): number {
    return Number.parseInt(readFileSync(join(this.#data, 'postmaster.pid'), 'utf8'), 10);
  }

  url(role = 'postgres', database = 'postgres', port = this.port): string {
    return `postgres://${encodeURIComponent(role)}:${this.password}@127.0.0.1:${port}/${database}`;
  }

  /** Runs one of PostgreSQL's programs, and returns its output. */
  async run(program: string, ...args: string[]): Promise<string> {
    const options = { ...OWNER, cwd: this.folder, env: { LC_ALL: 'C' }, maxBuffer: 1 << 28 };
    return (await promisify(execFile)(findProgram(program) ?? program, args, options)).stdout;
  }

  write(name: string, text: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, text, { mode: 0o600 });
    if (OWNER.uid) chownSync(path, NOBODY, NOBODY);
    return path;
  }

  /** A new login role. Roles belong to the whole server, so its name gets a number. */
  async createRole(name: string, attributes = ''): Promise<string> {
    const role = `${name}_${++this.#names}`;
    await query(this.url(), `create role ${pg.escapeIdentifier(role)} login password '${this.password}' ${attributes}`);
    return role;
  }

  async createDatabase(options = ''): Promise<string> {
    const database = `db_${++this.#names}`;
    await query(this.url(), `create database ${database} ${options}`);
    return database;
  }

  /** A new database with these tenants and their members. Returns the URL of each, and the administrator's. */
  async createTeams<Name extends string>(tenants: Record<string, Name[]>): Promise<Record<Name | 'admin', string>> {
    const database = await this.createDatabase();
    const urls: Record<string, string> = { admin: this.url('postgres', database) };
    const administration = new Administration(this.url('postgres', database), {});
    await administration.migrate();
    for (const [tenant, members] of Object.entries(tenants)) {
      await administration.addTenant(tenant);
      for (const name of members) {
        const role = await this.createRole(name);
        await administration.addMember(tenant, role);
        urls[name] = this.url(role, database);
      }
    }
    await administration.close();
    return urls as Record<Name | 'admin', string>;
  }

  /** Turns TLS on, with a certificate for 127.0.0.1 that signs itself, and returns that certificate's path. */
  async useTls(): Promise<string> {
    const [key, certificate] = [join(this.folder, 'server.key'), join(this.folder, 'server.crt')];
    const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
    await this.run(
      'openssl',
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      '-keyout',
      key,
      '-out',
      certificate,
      ...subject,
    );
    this.#configure(['ssl = on', `ssl_key_file = '${key}'`, `ssl_cert_file = '${certificate}'`]);
    await this.crash();
    await this.resume();
    return certificate;
  }

  /** Puts PgBouncer in front, in transaction mode with one connection for each of `roles`. Returns its port. */
  async startPgbouncer(roles: string[]): Promise<number> {
    const port = await freePort();
    const users = this.write('users.txt', roles.map((role) => `"${role}" "${this.password}"\n`).join(''));
    const config = this.write(
      'pgbouncer.ini',
      `[databases]\n* = host=127.0.0.1 port=${this.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}
unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = ${users}\npool_mode = transaction\ndefault_pool_size = 1
server_reset_query_always = 1\n`,
    );
    const pooler = spawn(findProgram('pgbouncer') ?? 'pgbouncer', [config], { ...OWNER, cwd: this.folder });
    this.#stops.push(() => pooler.kill());
    let log = '';
    pooler.stderr.on('data', (data) => {
      log += data;
    });
    while (!log.includes('process up')) {
      if (pooler.exitCode !== null) throw new Error(log);
      await sleep(20);
    }
    return port;
  }

  /** Stops it with no warning and no checkpoint. */
  async crash(): Promise<void> {
    await this.run('pg_ctl', '-D', this.#data, '-m', 'immediate', 'stop');
  }

  async resume(): Promise<void> {
    if (existsSync(join(this.#data, 'postmaster.pid'))) return;
    await this.run('pg_ctl', '-D', this.#data, '-l', join(this.folder, 'log'), '-w', 'start');
  }

  async remove(): Promise<void> {
    for (const stop of this.#stops) stop();
    if (existsSync(join(this.#data, 'postmaster.pid'))) await this.crash();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  #configure(lines: string[]): void {
    appendFileSync(join(this.#data, 'postgresql.conf'), `${lines.join('\n')}\n`);
  }
}
