import type { Store } from '@carryon/core';

/** `store`, with the methods of `over` in place of its own. */
export function overlaid(store: Store, over: Partial<Store>): Store {
  return new Proxy(store, {
    get(_, name) {
      const target = name in over ? over : store;
      const value = Reflect.get(target, name);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}
