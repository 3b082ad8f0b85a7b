import type { Event } from '@carryon/core';

/** With a closing tag's slash, which JSON may escape, and an opening one's attributes. */
const TAGS = /<\s*(?:(\\?\/)\s*)?private(\s[^<>]*)?>/gi;
const PRIVATE = '[private]';

/**
 * `text` without what stands between `<private>` tags, which may nest. An opening tag that is never closed hides the
 * rest only if `toTheEnd`: in a tool's output it is more likely a system log's word for something left out.
 */
export function withoutPrivate(text: string, toTheEnd = false): string {
  if (text.search(TAGS) < 0) return text;
  const open: number[] = [];
  const spans: [start: number, end: number][] = [];
  const hide = (start: number, end: number) => {
    while ((spans.at(-1)?.[0] ?? -1) > start) spans.pop();
    spans.push([start, end]);
  };
  // As `<private key>` may be a blank to fill in, it counts only if a closing tag has no other to close.
  let doubtful: number | undefined;
  for (const { 0: tag, 1: slash, 2: attributes = '', index } of text.matchAll(TAGS)) {
    if (slash) {
      const start = open.pop() ?? doubtful;
      if (start === doubtful) doubtful = undefined;
      if (start !== undefined) hide(start, index + tag.length);
    } else if (/^\s*(?:$|[\w:-]+\s*=)/.test(attributes) && !attributes.endsWith('/')) open.push(index);
    else if (open.length === 0 && !attributes.endsWith('/')) doubtful = index;
  }
  if (toTheEnd && open[0] !== undefined) hide(open[0], text.length);
  const kept = spans.map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.[1] ?? 0)].join(PRIVATE);
}

/** A person who forgets the closing tag still meant the text to be private. */
export function withoutPrivateEnd(event: Event): Event {
  return event.kind === 'prompt' ? { ...event, text: withoutPrivate(event.text, true) } : event;
}
