const CAPACITY = 4096;

/** Remembers a pure function's results, and starts afresh when it has too many. */
export function memoize<T>(compute: (input: string) => T): (input: string) => T {
  const results = new Map<string, { readonly value: T }>();
  return (input) => {
    let result = results.get(input);
    if (!result) {
      if (results.size >= CAPACITY) results.clear();
      result = { value: compute(input) };
      results.set(input, result);
    }
    return result.value;
  };
}
