import pg from 'pg';

export const UNBOUND = 'the server offers no channel binding';

/** pg only prefers channel binding. This hangs up on any other way of logging in, before the password is sent. */
export class BoundClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    const { connection } = this;
    const refuse = () => connection.stream.destroy(new Error(UNBOUND));
    let isBound = false;
    connection.on('authenticationCleartextPassword', refuse).on('authenticationMD5Password', refuse);
    connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
      if (!mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
    });
    // pg checks the server's proof in this message. A server that skips it has proved nothing.
    connection.on('authenticationSASLFinal', () => {
      isBound = true;
    });
    connection.on('authenticationOk', () => {
      if (isBound) return;
      // The server's next message may have come with this one, and would complete the login.
      connection.removeAllListeners('readyForQuery');
      refuse();
    });
  }
}
