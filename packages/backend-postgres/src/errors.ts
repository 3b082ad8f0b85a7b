import { CarryonError, describeError, oneLine } from '@carryon/core';
import pg from 'pg';
import { UNBOUND } from './bound-client.ts';

/** Classes of SQLSTATE that pass by themselves: connection, resources, shutdown, deadlock, lock wait, failover. */
const PASSING = /^(?:08|53|57|40|55P03|25P03|25006)/;

/** Says what went wrong between us and `server`, and what to do. Only `server-unreachable` is worth trying again. */
export function explain(error: unknown, server: string): CarryonError {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  // An address that resolves to several gives an error with no message of its own.
  const cause = oneLine(describeError(error) || code, 300).replace(/\.$/, '');
  const fault = (name: string, message: string, remedy: string) =>
    new CarryonError(name, message, remedy, { cause: error });

  if (code === '28P01' || /(?:password|SASL) authentication failed|client password must be/.test(cause)) {
    const remedy = 'Put the right one in ~/.pgpass, PGPASSWORD or the URL.';
    return fault('server-password', `The password for ${server} is wrong or missing.`, remedy);
  }
  if (code === '28000' || code === '3D000' || /no such (?:user|database)/.test(cause)) {
    const remedy = "Check the role, the database and sslmode in the URL, and the server's pg_hba.conf.";
    return fault('server-login', `The server refused the login of ${server}: ${cause}.`, remedy);
  }
  if (cause.includes(UNBOUND)) {
    const remedy = 'It needs TLS and a SCRAM password. Otherwise leave out channel_binding=require.';
    return fault('server-tls', `The login of ${server} was not tried: ${UNBOUND}.`, remedy);
  }
  if (/CERT|^ERR_(?:TLS|SSL)|^UNABLE_TO_/.test(code) || /does not support SSL|SSL required/.test(cause)) {
    const remedy = "Check sslmode, and give the certificate of the server's authority as sslrootcert.";
    return fault('server-tls', `No trusted TLS connection can be made to ${server}: ${cause}.`, remedy);
  }
  if (error instanceof pg.DatabaseError && !PASSING.test(code))
    return fault('server-refused', `The server ${server} refused a request: ${cause}.`, 'Tell its administrator.');
  const remedy = 'Check the network, and that the server is running.';
  return fault('server-unreachable', `The server ${server} is not answering: ${cause}.`, remedy);
}
