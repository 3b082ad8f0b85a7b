/** Fields that give our records their shape. Their values are ours, whatever a user's text happens to look like. */
const STRUCTURE =
  /^(?:id|ids|kind|type|call|outcome|status|topic|via|trigger|from|to|form|occasion|reason|harness|project|sessionId|predecessor|sealed|head|stamp|at|\w+At)$/;

/** Maps all that people, models and tools wrote in a JSON value. What holds no change comes back as the same object. */
export function mapText<T>(value: T, map: (text: string) => string): T {
  return walk(value, map, false) as T;
}

/** Inside a tool's input nothing is ours, not even the names. */
function walk(value: unknown, map: (text: string) => string, isInput: boolean): unknown {
  if (typeof value === 'string') return map(value);
  if (typeof value !== 'object' || value === null) return value;
  let isChanged = false;
  const entries = Object.entries(value).map(([name, item]): [string, unknown] => {
    if (!isInput && STRUCTURE.test(name)) return [name, item];
    const entry: [string, unknown] = [isInput ? map(name) : name, walk(item, map, isInput || name === 'input')];
    isChanged ||= entry[0] !== name || entry[1] !== item;
    return entry;
  });
  if (!isChanged) return value;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
