/**
 * What a hook and its engine say to each other, on a connection for each hook. The hook sends a {@link HookRequest}
 * as a line of JSON. The engine sends a space every second while it works, and then the text to print, as a line of
 * JSON. If it closes the connection instead, the hook does the work itself.
 */
import { connect, type Socket } from 'node:net';
import type { Listener } from './record.ts';

export interface HookRequest {
  harness: string;
  input: string;
  env: NodeJS.ProcessEnv;
  /** The process that ran the hook. */
  parent: number;
}

export const HEARTBEAT_MS = 1000;
/** Well inside the time that a harness gives a hook, which must leave enough to do the work again. */
const HUNG_MS = 5 * HEARTBEAT_MS;

/** The first line that comes, or nothing if the connection ends first. */
export function readLine(socket: Socket): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = '';
    socket.setEncoding('utf8').on('data', (piece: string) => {
      text += piece;
      if (piece.endsWith('\n')) resolve(text);
    });
    // An error is followed by the close.
    socket.on('error', () => {}).on('close', () => resolve(undefined));
  });
}

/**
 * The engine's answer, or nothing if it is dead, hung or unwilling, and then it does no more for this hook. After an
 * answer the connection is left for the process's exit to close.
 */
export async function ask({ pid, address }: Listener, request: HookRequest): Promise<string | undefined> {
  const socket = connect(address);
  socket.write(`${JSON.stringify(request)}\n`);
  const giveUp = () => {
    try {
      // It has been reached, so the id is still its own. Left alone, it could wake and handle the event again.
      if (!socket.connecting) process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
    socket.destroy();
  };
  // A process's first timer is slow to set, so that is done while the engine works.
  setImmediate(() => socket.setTimeout(HUNG_MS, giveUp));
  const line = await readLine(socket);
  return line && JSON.parse(line);
}
