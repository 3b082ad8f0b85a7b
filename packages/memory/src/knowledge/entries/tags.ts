import { endedLinesOf, linesOf, proseLines, singleLine, withEndingsOf } from '../files/markdown.ts';
import { tagOf } from './entry.ts';

export const REGISTRY = 'TAGS.md';

const HEADING = '# Tags\n\nUse one of these before you make a new one.\n\n';
const LINE = /^[-*+] +(?:`([^`]+)`|([^\s:]+))\s*(?:[:—–-]\s*)?(.*)/;

function registryLines(registry: string) {
  return proseLines(registry.replace(/^\ufeff/, '')).flatMap(({ line, index }) => {
    const [, quoted, bare, description = ''] = LINE.exec(line) ?? [];
    const tag = tagOf(quoted ?? bare ?? '');
    return tag ? { tag, description: description.trim(), index } : [];
  });
}

/** Each tag of a registry's text, with its description. */
export function readRegistry(registry = ''): Map<string, string> {
  return new Map(registryLines(registry).map(({ tag, description }) => [tag, description]));
}

/** Adds a tag, or gives one a new description. Tags go in by the alphabet, so that two branches seldom conflict. */
export function withTag(registry = HEADING, tag: string, description = ''): string {
  const lines = linesOf(registry);
  if (lines.at(-1)) lines.push('');
  const known = registryLines(registry);
  const present = known.find((other) => other.tag === tag);
  if (present && !description) return registry;
  const next = present ?? known.find((other) => other.tag > tag);
  const index = next?.index ?? (known.at(-1)?.index ?? lines.length - 2) + 1;
  lines.splice(index, present ? 1 : 0, `- \`${tag}\`${description && `: ${singleLine(description)}`}`);
  return withEndingsOf(registry, lines.join('\n'));
}

export function withoutTag(registry: string, tag: string): string {
  const gone = registryLines(registry).flatMap((line) => (line.tag === tag ? line.index : []));
  const kept = endedLinesOf(registry).filter((_, index) => !gone.includes(index));
  return kept.join('');
}

/** The same for tags that differ only in hyphens or in number, as `work-flows` and `workflow` do. */
export function spellingOf(tag: string): string {
  const joined = tag.replace(/(?<!\d)-|-(?!\d)/g, '');
  // `https` and `ios` are no plurals.
  if (joined.length < 4 || !/[aeiou]/.test(joined)) return joined;
  return joined.replace(/ies$/, 'y').replace(/(?<!s)s$/, '');
}

/** Tags that share one of these may be one typing slip apart. Only the inner letters slip, and only in longer tags. */
function slipsOf(tag: string): string[] {
  const spelling = spellingOf(tag);
  if (spelling.length < 6 || /\d/.test(spelling)) return [spelling];
  return [...spelling].map((_, index) => (index ? spelling.slice(0, index) + spelling.slice(index + 1) : spelling));
}

/** Finds the tags that resemble a given one, at a cost that does not grow with their number. */
export function resemblanceAmong(tags: Iterable<string>): (tag: string) => string[] {
  const bySlip = new Map<string, string[]>();
  for (const tag of tags) for (const slip of slipsOf(tag)) bySlip.set(slip, [...(bySlip.get(slip) ?? []), tag]);
  return (tag) => [...new Set(slipsOf(tag).flatMap((slip) => bySlip.get(slip) ?? []))].filter((other) => other !== tag);
}

/** The tags to use for `hints`: a registered spelling wherever there is one. `remarks` say what was changed or is new. */
export function checkTags(hints: string[], registered: string[]): { tags: string[]; remarks: string[] } {
  const known = new Set(registered);
  const resembling = resemblanceAmong(known);
  const remarks: string[] = [];
  const tags = hints.map((hint) => {
    if (known.has(hint)) return hint;
    const near = resembling(hint);
    const same = near.find((other) => spellingOf(other) === spellingOf(hint));
    if (same) remarks.push(`Used the registered tag ${same} for ${hint}.`);
    else remarks.push(`The tag ${hint} is new${near.length > 0 ? `, and resembles ${near.join(', ')}` : ''}.`);
    return same ?? hint;
  });
  return { tags: [...new Set(tags)], remarks };
}
