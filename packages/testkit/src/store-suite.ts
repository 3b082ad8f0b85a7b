import type { Store } from '@carryon/core';
import { afterEach, beforeEach, describe } from 'vitest';
import { archiveCases } from './store/archive-cases.ts';
import { forgetCases } from './store/forget-cases.ts';
import { relayCases } from './store/relay-cases.ts';
import { searchCases } from './store/search-cases.ts';

/**
 * The vitest suite that every `Store` must pass. `create` is called before each test to make an empty database, and
 * returns a function that opens a connection to it. Tests open several, and the suite closes them. With
 * `nearest: false`, the tests that compare vectors are skipped.
 */
export function storeConformance(
  name: string,
  create: () => (() => Promise<Store>) | Promise<() => Promise<Store>>,
  { nearest = true } = {},
): void {
  describe(`${name} conforms to the Store port`, () => {
    let connect: () => Promise<Store>;
    const opened: Store[] = [];
    const open = async () => {
      const store = await connect();
      opened.push(store);
      return store;
    };
    beforeEach(async () => {
      connect = await create();
    });
    afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));

    archiveCases(open);
    relayCases(open);
    searchCases(open, nearest);
    forgetCases(open, nearest);
  });
}
