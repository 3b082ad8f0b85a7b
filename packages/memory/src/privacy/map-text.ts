/** Fields that give our records their shape. Their values are ours, whatever a user's text happens to look like. */
const STRUCTURE = new Set(
  `id ids kind type call outcome status topic via trigger from to form occasion reason harness project sessionId
   predecessor sealed head stamp at`.split(/\s+/),
);
const isStructure = (name: string) => STRUCTURE.has(name) || (name.endsWith('At') && /^\w+At$/.test(name));

/** Maps all that people, models and tools wrote in a JSON value. What holds no change comes back as the same object. */
export function mapText<T>(value: T, map: (text: string) => string): T {
  return walk(value, map, false) as T;
}

/** Inside a tool's input nothing is ours, not even the names. */
function walk(value: unknown, map: (text: string) => string, isInput: boolean): unknown {
  if (typeof value === 'string') return map(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => walk(item, map, isInput));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  const names = Object.keys(value);
  let entries: [string, unknown][] | undefined;
  for (const [index, name] of names.entries()) {
    const item: unknown = Reflect.get(value, name);
    const newName = isInput ? map(name) : name;
    const newItem = !isInput && isStructure(name) ? item : walk(item, map, isInput || name === 'input');
    if (newName !== name || newItem !== item) entries ??= Object.entries(value).slice(0, index);
    entries?.push([newName, newItem]);
  }
  return entries ? Object.fromEntries(entries) : value;
}
