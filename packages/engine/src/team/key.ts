import { hash } from 'node:crypto';

const PARTS = /^(?:\w+:\/\/)?(?:(?<user>[^:@]*)(?::.*)?@)?(?<host>\[.*\]|[^:/]*)(?::(?<port>\d*))?\/?(?<dbname>.*)$/s;
const VARIABLES = { host: 'PGHOST', port: 'PGPORT', user: 'PGUSER', dbname: 'PGDATABASE' };

/**
 * Tells one login on one server from another, and outlasts a change of password or of TLS settings. Every start needs
 * it, so it does without the driver's parser. A URL that it misreads only gets a key of its own.
 */
export function serverKey(url: string, env: NodeJS.ProcessEnv): string {
  const [base = '', query] = url.trim().split('?');
  const parts = PARTS.exec(base)?.groups;
  const settings = new URLSearchParams(query);
  const login = Object.entries(VARIABLES).map(
    ([name, variable]) => settings.get(name) || parts?.[name] || env[variable],
  );
  return hash('sha256', JSON.stringify(login)).slice(0, 16);
}
