import { byteLength } from '../text.ts';
import type { HowToFetch } from './wording.ts';

export interface Item {
  /** The event to name if the item is left out. */
  id?: string;
  /** The item as text, with its free-form part cut to about `bytes`. */
  render(bytes: number, howToFetch?: HowToFetch): string;
}

export interface Section {
  /** In reading order. */
  items: Item[];
  /** The section as text, given the items that fit and those that did not. Empty text leaves it out. */
  render(shown: string[], cut: Item[]): string;
}

/** A request for room. Claims are granted in order, and a later one may enlarge an item that an earlier one placed. */
export interface Claim {
  /** Most important first. The first one that does not fit ends the claim. */
  items: readonly (Item | undefined)[];
  /** The size to cut each item to. Whole, if absent. */
  bytes?: number;
  /** The part of the budget that this claim may add. All that is left, if absent. */
  share?: number;
  /** The item that does not fit is cut to the room that is left. */
  fill?: boolean;
}

/** Less than this of a text says too little to be worth showing. */
const LEAST_FILL = 160;
const FILL_TRIES = 4;

/** Fills `sections` by granting `claims` in order, for as long as the text stays within `budget` bytes. */
export function layOut(
  sections: Section[],
  claims: Claim[],
  separator: string,
  budget: number,
  howToFetch?: HowToFetch,
): string {
  const granted = new Map<Item, string>();
  const draw = (section: Section) =>
    section.render(
      section.items.flatMap((item) => granted.get(item) ?? []),
      section.items.filter((item) => !granted.has(item)),
    );
  const measure = (section: Section) => {
    const text = draw(section);
    return text ? byteLength(text + separator) : 0;
  };
  const homes = new Map(sections.flatMap((section) => section.items.map((item) => [item, section] as const)));
  let used = sections.reduce((sum, section) => sum + measure(section), 0);

  /** Returns by how many bytes the text would pass `limit`, in which case nothing changes. */
  function grant(item: Item, bytes: number, limit: number): number {
    const section = homes.get(item);
    const before = granted.get(item);
    const text = item.render(bytes, howToFetch);
    if (!section || (before !== undefined && byteLength(before) >= byteLength(text))) return 0;
    const rest = used - measure(section);
    granted.set(item, text);
    const total = rest + measure(section);
    if (total <= limit) used = total;
    else if (before === undefined) granted.delete(item);
    else granted.set(item, before);
    return Math.max(0, total - limit);
  }

  /** An item's label and its note of a cut come on top of the size that it is given, so this may take a few tries. */
  function grantWhatFits(item: Item, bytes: number, excess: number, limit: number): void {
    let room =
      Math.min(bytes, byteLength(item.render(bytes, howToFetch)) - byteLength(item.render(0, howToFetch))) - excess;
    for (let tries = 0; tries < FILL_TRIES && room >= LEAST_FILL; tries++) {
      const over = grant(item, room, limit);
      if (over === 0) return;
      room -= over + LEAST_FILL / 4;
    }
  }

  for (const { items, bytes = Number.POSITIVE_INFINITY, share = 1, fill } of claims) {
    const limit = Math.min(budget, Math.floor(used + share * budget));
    for (const item of items) {
      const excess = item ? grant(item, bytes, limit) : 0;
      if (!item || excess === 0) continue;
      if (fill) grantWhatFits(item, bytes, excess, limit);
      break;
    }
  }
  return sections.map(draw).filter(Boolean).join(separator);
}
