import { misuse } from './checks.ts';

export type AllAsync<T> = { [Name in keyof T]: (...args: never[]) => Promise<unknown> };

/** What `await` and `JSON.stringify` look for on any object. */
const PROBED = ['then', 'toJSON'];

/**
 * Stands for an object whose methods are all asynchronous, and loads it when one is first called. So a program that
 * only searches does not pay for loading the rest. Each call is made through `run`.
 */
export function onFirstCall<T extends AllAsync<T>>(
  load: () => Promise<T>,
  run: (call: () => Promise<unknown>) => Promise<unknown>,
): T {
  let loaded: Promise<T> | undefined;
  const call = async (name: string, args: never[]) => {
    loaded ??= load();
    const target = await loaded;
    if (name in target) return target[name as keyof T](...args);
    const names = Object.getOwnPropertyNames(Object.getPrototypeOf(target)).filter((each) => each !== 'constructor');
    throw misuse(`There is no method "${name}".`, `Choose from ${names.join(', ')}.`);
  };
  return new Proxy({} as T, {
    get(plain, name) {
      if (typeof name !== 'string' || name in plain || PROBED.includes(name)) return Reflect.get(plain, name);
      return (...args: never[]) => run(() => call(name, args));
    },
  });
}
