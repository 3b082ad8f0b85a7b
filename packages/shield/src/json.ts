type JsonObject = Record<string, unknown>;
type MapText = (text: string, name?: string) => string;

/** Whether a field must reach the provider byte for byte: encoded media, and reasoning that is signed or encrypted. */
function isOpaque(object: JsonObject, key: string): boolean {
  const { type } = object;
  if (type === 'redacted_thinking') return key === 'data';
  if (type === 'thinking') {
    const isSigned = Boolean(object.signature || object.thinkingSignature);
    return isSigned && (key === 'thinking' || key === 'signature' || key === 'thinkingSignature');
  }
  if (/^(?:encrypted_content|encrypted_index|thoughtSignature|textSignature)$/.test(key)) return true;
  if (key !== 'data' && key !== 'base64' && key !== 'blob') return false;
  const mediaType = object.media_type ?? object.mimeType ?? object.mediaType ?? type;
  const isMedia = key === 'base64' || /^(?:base64$|image|audio|video|application\/pdf)/.test(String(mediaType));
  const data = object[key];
  return isMedia && typeof data === 'string' && !/[^A-Za-z0-9+/=\r\n]/.test(data);
}

const MAY_BE_OPAQUE = new Set(
  'data base64 blob thinking signature thinkingSignature thoughtSignature textSignature encrypted_content encrypted_index'.split(
    ' ',
  ),
);

/**
 * Maps the strings of a JSON value, keys included, passing the name that each is stored under.
 * Whatever holds no change is returned as the same object.
 */
export function mapStrings(value: unknown, map: MapText, name?: string): unknown {
  if (typeof value === 'string') return map(value, name);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return mapItems(value, map, name);
  const object = value as JsonObject;
  const isPlain = object.constructor === Object && typeof object.toJSON !== 'function';
  if (isPlain && object.type === 'Buffer' && Array.isArray(object.data)) {
    // What JSON makes of a Buffer.
    const bytes = mapBytes(Uint8Array.from(object.data), map, name);
    if (bytes) return { ...mapMembers(object, map), data: [...bytes] };
  }
  return isPlain ? mapMembers(object, map) : mapInstance(object, map, name);
}

/** An instance shows the model more than its members. If that changes, what it shows takes its place. */
function mapInstance(object: JsonObject, map: MapText, name: string | undefined): unknown {
  if (object instanceof Uint8Array) {
    const bytes = mapBytes(object, map, name);
    return bytes ? (object.constructor as Uint8ArrayConstructor).from(bytes) : object;
  }
  if (ArrayBuffer.isView(object)) return object;
  const json: unknown =
    typeof object.toJSON === 'function' ? object.toJSON() : object instanceof String ? `${object}` : object;
  const orSame = <T>(shown: T, rebuild: (mapped: T) => unknown) => {
    const mapped = mapStrings(shown, map, name) as T;
    return mapped === shown ? object : rebuild(mapped);
  };
  if (isError(object)) {
    const { name, message, stack, cause, errors } = object;
    return orSame([{ name, message, stack, cause, errors }, { ...Object(json) }], ([hidden, members]) => {
      const error = new Error();
      for (const [key, value] of Object.entries(hidden))
        if (value !== undefined) Object.defineProperty(error, key, { value, writable: true, configurable: true });
      return Object.assign(error, members);
    });
  }
  if (json !== object) return orSame(json, (mapped) => mapped);
  if (object instanceof Set) return orSame([...object], (items) => new Set(items));
  if (object instanceof Map) {
    const pairs = [...object].map(([key, value]) => ({ key, value }));
    return orSame(pairs, (mapped) => new Map(mapped.map(({ key, value }) => [key, value])));
  }
  return mapMembers(object, map);
}

/** The bytes of a text in UTF-8, if `map` changes it. Any others are media, which must stay as they are. */
function mapBytes(bytes: Uint8Array, map: MapText, name: string | undefined): Uint8Array | undefined {
  const text = new TextDecoder().decode(bytes);
  const mapped = text.includes('\uFFFD') ? text : map(text, name);
  return mapped === text ? undefined : new TextEncoder().encode(mapped);
}

/** Also one from another realm. */
const isError = (object: object) =>
  object instanceof Error || Object.prototype.toString.call(object) === '[object Error]';

function mapItems(items: readonly unknown[], map: MapText, name: string | undefined): readonly unknown[] {
  let copy: unknown[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const previous = index > 0 && items[index - 1];
    const isFlagValue = typeof previous === 'string' && /^--[\w-]+$/.test(previous);
    const item = mapStrings(items[index], map, isFlagValue ? previous : name);
    if (Object.is(item, items[index])) continue;
    copy ??= [...items];
    copy[index] = item;
  }
  return copy ?? items;
}

function mapMembers(object: JsonObject, map: MapText): JsonObject {
  let entries: [string, unknown][] | undefined;
  let index = 0;
  // Unlike a list of keys, this loop reads each member without looking its name up.
  for (const key in object) {
    const item = object[key];
    const newKey = map(key);
    const newItem = MAY_BE_OPAQUE.has(key) && isOpaque(object, key) ? item : mapStrings(item, map, nameOf(object, key));
    if (newKey !== key || !Object.is(newItem, item)) entries ??= Object.entries(object).slice(0, index);
    entries?.push([newKey, newItem]);
    index++;
  }
  return entries ? Object.fromEntries(entries) : object;
}

/** In `{ name: 'DB_PASSWORD', value }` the name that counts is the sibling's. */
function nameOf(object: JsonObject, key: string): string {
  if (key !== 'value' && key !== 'Value') return key;
  const label = object.name ?? object.Name ?? object.key ?? object.Key;
  return typeof label === 'string' ? label : key;
}

/** Maps only the values, which keeps an object's shape. `name` is undefined for a string that stands alone. */
export function mapValues(value: unknown, map: MapText): unknown {
  if (typeof value === 'string') return map(value);
  return mapStrings(value, (text, name) => (name === undefined ? text : map(text, name)), '');
}
