/** Why a request is not forwarded. The harness shows the message, so it holds nothing of the request. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
