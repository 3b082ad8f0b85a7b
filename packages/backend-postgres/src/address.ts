import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import type { ClientConfig } from 'pg';
import { parse, toClientConfig } from 'pg-connection-string';
// @ts-expect-error It has no types.
import pgpass from 'pgpass';

type Environment = Record<string, string | undefined>;

/** Where a server is, and how to log in. */
export interface Address {
  /** For people: it never holds the password. */
  name: string;
  config: ClientConfig;
  /** Whether to go on without TLS if the server has none, as `sslmode=prefer` does. */
  mayBePlain: boolean;
  /** Whether to log in only to a server that binds the login to its TLS channel, as `channel_binding=require` asks. */
  needsBinding: boolean;
}

const VARIABLES = {
  host: 'PGHOST',
  port: 'PGPORT',
  user: 'PGUSER',
  dbname: 'PGDATABASE',
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  channel_binding: 'PGCHANNELBINDING',
  connect_timeout: 'PGCONNECT_TIMEOUT',
};
const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const BINDINGS = ['disable', 'prefer', 'require'];
const RELATIVE_FILE = /(?<=[?&]ssl(?:rootcert|cert|key)=)(?!\/|%2F|system(?:&|$))[^&]+/gi;
const CONNECT_SECONDS = 3;

/** The URL is never quoted, since a slip in it could put the password anywhere. */
function invalid(fault: string): CarryonError {
  const remedy = 'Give postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in a part percent-encoded.';
  return new CarryonError('database-url-invalid', `The database URL ${fault}.`, remedy);
}

function parsed(url: string) {
  if (!/^postgres(?:ql)?:\/\//.test(url)) throw invalid('does not start with postgres://');
  if (/\/\/[^/?#]*[/?#].*@/.test(url)) throw invalid('has an @ after its host');
  try {
    return parse(url, { useLibpqCompat: !/[?&]uselibpqcompat=/.test(url) });
  } catch (error) {
    if (error instanceof TypeError || error instanceof URIError) throw invalid('is malformed');
    const remedy = 'Check sslrootcert, sslcert and sslkey, or their PGSSL variables.';
    throw new CarryonError('server-tls', `The TLS settings cannot be used: ${describeError(error)}`, remedy);
  }
}

/** `url` with all but the password filled in from the `PG*` variables and the defaults, so that it means the same anywhere. */
export function completeUrl(url: string, env: Environment): string {
  const text = url.trim().replace(/(?<=[?&])ssl=(?:true|1)\b/, 'sslmode=verify-full');
  // The parser reads certificates, and judges their settings, which are not all there yet.
  const given = parsed(text.replace(/(?<=[?&]ssl[a-z]+=)[^&]*/g, 'given').replace(/(?<=[?&])ssl/g, '_ssl'));
  const user = given.user || env.PGUSER || userInfo().username;
  const defaults: Environment = { host: 'localhost', port: '5432', user, dbname: user, sslmode: 'prefer' };
  const missing = Object.entries(VARIABLES).flatMap(([name, variable]) => {
    const value =
      given[name] || given[`_${name}`] || (name === 'dbname' && given.database)
        ? undefined
        : env[variable] || defaults[name];
    return value ? [`${name}=${encodeURIComponent(value)}`] : [];
  });
  const complete = missing.length > 0 ? `${text}${text.includes('?') ? '&' : '?'}${missing.join('&')}` : text;
  return complete.replace(RELATIVE_FILE, (path) => encodeURIComponent(resolve(decodeURIComponent(path))));
}

/** From ~/.pgpass or PGPASSFILE. pg would read it too, but warns that it is going to stop. */
function fromPasswordFile(login: object): Promise<string> {
  return new Promise((found) => pgpass(login, found));
}

/** Reads a connection URL as libpq would. */
export function addressOf(url: string, env: Environment): Address {
  const complete = completeUrl(url, env)
    // These two mean something to libpq, and not to the parser. Node trusts the system's authorities by default.
    .replace(/(?<=[?&])sslmode=allow\b/, 'sslmode=prefer')
    .replace(/(?<=[?&])sslrootcert=system\b(.*)/, (_, rest: string) => `${rest}&sslmode=verify-full`);
  const settings = parsed(complete);
  const { host, port, user, sslmode, channel_binding: binding = 'prefer', connect_timeout: seconds } = settings;
  if (sslmode !== undefined && !SSL_MODES.includes(String(sslmode)))
    throw invalid(`or PGSSLMODE has an sslmode that is none of ${SSL_MODES.join(', ')}`);
  if (!BINDINGS.includes(String(binding)))
    throw invalid(`or PGCHANNELBINDING has a channel_binding that is none of ${BINDINGS.join(', ')}`);
  if (!/^\d{1,5}$/.test(port ?? '') || Number(port) > 65_535) throw invalid('or PGPORT has a port that is no port');
  const database = settings.database ?? String(settings.dbname);
  const isSocket = host?.startsWith('/');
  return {
    name: `${user}@${host}:${port}/${database}`,
    mayBePlain: sslmode === 'prefer',
    needsBinding: binding === 'require',
    config: {
      fallback_application_name: 'carryon',
      ...toClientConfig(settings),
      ...(isSocket && { ssl: false }),
      database,
      enableChannelBinding: binding !== 'disable',
      password: settings.password || env.PGPASSWORD || (() => fromPasswordFile({ host, port, database, user })),
      connectionTimeoutMillis: 1000 * (Number(seconds) || CONNECT_SECONDS),
    },
  };
}
