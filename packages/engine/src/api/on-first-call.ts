type AllAsync<T> = { [Name in keyof T]: (...args: never[]) => Promise<unknown> };

/**
 * Stands for an object whose methods are all asynchronous, and loads it when one is first called. So a program that
 * only searches does not pay for loading the rest.
 */
export function onFirstCall<T extends AllAsync<T>>(load: () => Promise<T>): T {
  let loaded: Promise<T> | undefined;
  const call = async (name: string, args: never[]) => {
    loaded ??= load();
    const target = await loaded;
    if (!(name in target)) throw new TypeError(`${target.constructor.name} has no method "${name}".`);
    return target[name as keyof T](...args);
  };
  // With a `then`, it would be taken for a promise.
  const get = (_: T, name: string | symbol) =>
    typeof name === 'string' && name !== 'then' ? (...args: never[]) => call(name, args) : undefined;
  return new Proxy({} as T, { get });
}
