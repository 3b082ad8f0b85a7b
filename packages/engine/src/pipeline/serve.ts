import type { Readable, Writable } from 'node:stream';
import { CarryonError, describeError, Hello, HostEvent, type Methods, PROTOCOL_VERSION } from '@carryon/core';
import { createJSONRPCErrorResponse, JSONRPCErrorCode, JSONRPCServer } from 'json-rpc-2.0';
import * as z from 'zod';
import { linesOf, MOST_MESSAGE_BYTES, tooLarge } from '../system/input.ts';
import type { Dispatcher } from './dispatcher.ts';

/** Before all else, as another version's `hello` may have another shape. */
function checkVersion(hello: unknown): void {
  const { protocol } = Hello.pick({ protocol: true }).parse(hello);
  if (protocol === PROTOCOL_VERSION) return;
  throw new CarryonError(
    'protocol-mismatch',
    `The adapter speaks protocol ${protocol}, and this engine speaks ${PROTOCOL_VERSION}.`,
    protocol > PROTOCOL_VERSION ? 'Upgrade carryon.' : 'Upgrade the adapter: for our own, run `carryon install` again.',
  );
}

/** The answer to a message that is too long to read. Its sender waits for its id, which is usually at the start. */
async function refuse(start: string) {
  const [, number, text = null] = /^\s*\{[^{[]*?"id"\s*:\s*(?:(\d+)|"([^"\\]*)")\s*,/.exec(start) ?? [];
  const { message } = tooLarge('The message', MOST_MESSAGE_BYTES, '');
  return createJSONRPCErrorResponse(number ? Number(number) : text, JSONRPCErrorCode.InvalidRequest, message);
}

/** Answers the protocol on two streams. Resolves once `input` has closed and every request has had its answer. */
export async function serve(
  input: Readable,
  output: Writable,
  connect: (hello: Hello) => Pick<Dispatcher, 'dispatch'>,
) {
  let dispatcher: Pick<Dispatcher, 'dispatch'> | undefined;
  const server = new JSONRPCServer({ errorListener() {} });
  server.mapErrorToJSONRPCErrorResponse = (id, error: unknown) =>
    error instanceof z.ZodError
      ? createJSONRPCErrorResponse(id, JSONRPCErrorCode.InvalidParams, z.prettifyError(error))
      : createJSONRPCErrorResponse(id, JSONRPCErrorCode.InternalError, describeError(error));

  server.addMethod('hello', (params: unknown): Methods['hello']['result'] => {
    checkVersion(params);
    dispatcher = connect(Hello.parse(params));
    return { protocol: PROTOCOL_VERSION };
  });
  server.addMethod('event', async (params: unknown): Promise<Methods['event']['result']> => {
    if (!dispatcher) throw new Error('Send "hello" first.');
    return { effects: await dispatcher.dispatch(HostEvent.parse(params)) };
  });

  // The library throws on a batch that holds `null`.
  const receive = (text: string) =>
    Promise.resolve(server.receiveJSON(text)).catch(() =>
      createJSONRPCErrorResponse(null, JSONRPCErrorCode.InvalidRequest, 'Invalid Request'),
    );

  // A harness that was killed reads no answers. Its closed input then ends the loop.
  output.on('error', () => {});
  const answering = new Set<PromiseLike<void>>();
  for await (const { text, isTooLong } of linesOf(input)) {
    if (!isTooLong && !text.trim()) continue;
    const answer = (isTooLong ? refuse(text) : receive(text)).then((response) => {
      if (response) output.write(`${JSON.stringify(response)}\n`);
      answering.delete(answer);
    });
    answering.add(answer);
  }
  await Promise.all(answering);
}
