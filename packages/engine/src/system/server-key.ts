import { hash } from 'node:crypto';

const PARTS = /^(?:\w+:\/\/)?(?:(?<user>[^:@]*)(?::.*)?@)?(?<host>\[.*\]|[^:/]*)(?::(?<port>\d*))?\/?(?<dbname>.*)$/s;
const VARIABLES = { host: 'PGHOST', port: 'PGPORT', user: 'PGUSER', dbname: 'PGDATABASE' };

function loginOf(url: string, env: NodeJS.ProcessEnv): (string | undefined)[] {
  const [base = '', query] = url.trim().split('?');
  const parts = PARTS.exec(base)?.groups;
  const settings = new URLSearchParams(query);
  return Object.entries(VARIABLES).map(([name, variable]) => settings.get(name) || parts?.[name] || env[variable]);
}

/** For people, when the server is not there to give its name. */
export const serverHost = (url: string, env: NodeJS.ProcessEnv) => loginOf(url, env)[0] ?? 'localhost';

/**
 * Tells one login on one server from another, and outlasts a change of password or of TLS settings. Every start needs
 * it, so it does without the driver's parser. A URL that it misreads only gets a key of its own.
 */
export function serverKey(url: string, env: NodeJS.ProcessEnv): string {
  return hash('sha256', JSON.stringify(loginOf(url, env))).slice(0, 16);
}
