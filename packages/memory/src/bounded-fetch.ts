/**
 * `fetch` for a service that the user has named. It follows no redirect, so that text and keys go there and nowhere
 * else, and it rejects as soon as the answer has passed `mostBytes`.
 */
export function boundedFetch(mostBytes: number): typeof fetch {
  return async (url, init) => {
    const response = await fetch(url, { ...init, redirect: 'error' });
    const pieces: Uint8Array[] = [];
    let bytes = 0;
    for await (const piece of response.body ?? []) {
      bytes += piece.length;
      if (bytes > mostBytes) throw new Error(`its answer is larger than ${mostBytes / 1e6} MB`);
      pieces.push(piece);
    }
    return new Response(bytes > 0 ? Buffer.concat(pieces) : null, response);
  };
}

/** What to do about an HTTP status that is no fault of the user's settings. */
export function remedyForBusy(status = 0): string | undefined {
  return status === 429 || status >= 500 ? 'It is busy or down, or your quota is spent. Try again later.' : undefined;
}
