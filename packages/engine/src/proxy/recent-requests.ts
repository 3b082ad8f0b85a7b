/** A session, its subagents and its side requests each have a history of their own. */
const MOST_KEPT = 8;
const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\{}[]');

/** A request's JSON, and the offset at which each item of its history ends. */
interface Itemised {
  bytes: Buffer;
  ends: number[];
}

/** `json` has been parsed, so it is sound. `list` names one of its top-level fields. */
function itemEnds(json: Buffer, list: string): number[] {
  const ends: number[] = [];
  let [depth, isInList] = [0, false];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      const start = ++at;
      while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
      if (depth === 1) isInList = json.toString('utf8', start, at) === list;
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
    else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --depth === 2 && isInList) ends.push(at + 1);
  }
  return ends;
}

/** How many items `bytes` starts with that `earlier` has too, with all that comes before them. */
function sharedItems(earlier: Itemised, bytes: Buffer): number {
  let [least, most] = [0, earlier.ends.length];
  while (least < most) {
    const middle = Math.ceil((least + most) / 2);
    const [start, end] = [earlier.ends[least - 1] ?? 0, earlier.ends[middle - 1]];
    if (bytes.subarray(start, end).equals(earlier.bytes.subarray(start, end))) least = middle;
    else most = middle - 1;
  }
  return least;
}

/**
 * A request repeats nearly all of an earlier one, and to parse and write that again would cost far more than to mask
 * what is new. So the bytes that were sent for the part that they share are sent again.
 */
export class RecentRequests {
  #recent: { raw: Itemised; masked: Itemised }[] = [];
  /** It stands for the shared part, so that the rest is a request of its own. */
  readonly #stub: Buffer;

  constructor(private readonly list: string) {
    this.#stub = Buffer.from(`{"${list}":[{}`);
  }

  /** What `mask` would give for `bytes`. It may be asked about a request that has only the new items. */
  async mask(bytes: Buffer, mask: (json: Buffer) => Promise<Buffer>): Promise<Buffer> {
    const [closest] = this.#recent
      .map((request) => ({ request, count: sharedItems(request.raw, bytes) }))
      .sort((a, b) => b.count - a.count);
    if (!closest?.count) return this.#whole(bytes, mask);

    const { request, count } = closest;
    const rest = Buffer.concat([this.#stub, bytes.subarray(request.raw.ends[count - 1])]);
    const maskedRest = await mask(rest);
    if (!maskedRest.subarray(0, this.#stub.length).equals(this.#stub)) return this.#whole(bytes, mask);
    if (count === request.raw.ends.length) this.#recent = this.#recent.filter((other) => other !== request);

    const shared = request.masked.bytes.subarray(0, request.masked.ends[count - 1]);
    const masked = Buffer.concat([shared, maskedRest.subarray(this.#stub.length)]);
    this.#keep(
      { bytes, ends: this.#ends(request.raw.ends.slice(0, count), rest) },
      { bytes: masked, ends: this.#ends(request.masked.ends.slice(0, count), maskedRest) },
    );
    return masked;
  }

  async #whole(bytes: Buffer, mask: (json: Buffer) => Promise<Buffer>): Promise<Buffer> {
    const masked = await mask(bytes);
    this.#keep({ bytes, ends: itemEnds(bytes, this.list) }, { bytes: masked, ends: itemEnds(masked, this.list) });
    return masked;
  }

  #ends(shared: number[], rest: Buffer): number[] {
    const shift = (shared.at(-1) ?? 0) - this.#stub.length;
    const [, ...own] = itemEnds(rest, this.list);
    return [...shared, ...own.map((end) => end + shift)];
  }

  #keep(raw: Itemised, masked: Itemised): void {
    // They differ only if a field is given twice.
    if (raw.ends.length === masked.ends.length) this.#recent = [{ raw, masked }, ...this.#recent].slice(0, MOST_KEPT);
  }
}
