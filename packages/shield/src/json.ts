type JsonObject = Record<string, unknown>;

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
export function mapStrings(value: unknown, map: (text: string, name?: string) => string, name?: string): unknown {
  if (typeof value === 'string') return map(value, name);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item, index) => {
      const previous: unknown = value[index - 1];
      const isFlagValue = typeof previous === 'string' && /^--[\w-]+$/.test(previous);
      return mapStrings(item, map, isFlagValue ? previous : name);
    });
    return items.some((item, index) => !Object.is(item, value[index])) ? items : value;
  }

  const object = value as JsonObject;
  const keys = Object.keys(object);
  let entries: [string, unknown][] | undefined;
  keys.forEach((key, index) => {
    const item = object[key];
    const isKept = MAY_BE_OPAQUE.has(key) && isOpaque(object, key);
    const [newKey, newItem] = [map(key), isKept ? item : mapStrings(item, map, nameOf(object, key))];
    if (newKey !== key || !Object.is(newItem, item)) entries ??= Object.entries(object).slice(0, index);
    entries?.push([newKey, newItem]);
  });
  return entries ? Object.fromEntries(entries) : value;
}

/** In `{ name: 'DB_PASSWORD', value }` the name that counts is the sibling's. */
function nameOf(object: JsonObject, key: string): string {
  if (key !== 'value' && key !== 'Value') return key;
  const label = object.name ?? object.Name ?? object.key ?? object.Key;
  return typeof label === 'string' ? label : key;
}

/** Maps only the values, which keeps an object's shape. `name` is undefined for a string that stands alone. */
export function mapValues(value: unknown, map: (text: string, name?: string) => string): unknown {
  if (typeof value === 'string') return map(value);
  return mapStrings(value, (text, name) => (name === undefined ? text : map(text, name)), '');
}
