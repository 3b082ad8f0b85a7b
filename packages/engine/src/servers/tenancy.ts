import { CarryonError } from '@carryon/core';
import type { Connect } from './link.ts';

export interface Tenancy {
  /** The one that the user has agreed to, if that is on record. */
  tenant: string | undefined;
  /** Puts it on record. */
  settle(tenant: string): void;
}

/** An administrator can move a login to another tenant, whose people the user never chose to work with. */
export function heldTo({ tenant, settle }: Tenancy, connect: Connect): Connect {
  return async (url, signal) => {
    const server = await connect(url, signal);
    if (tenant === undefined) settle(server.tenant);
    else if (server.tenant !== tenant) {
      await server.close();
      throw new CarryonError(
        'tenant-changed',
        `The role of ${server.name} was moved from the tenant "${tenant}" to "${server.tenant}", so nothing is sent.`,
        `Run \`carryon team join\` again if your sessions, past and future, may go to "${server.tenant}".`,
      );
    }
    return server;
  };
}
