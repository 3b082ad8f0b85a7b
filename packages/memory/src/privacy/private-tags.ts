import type { Event } from '@carryon/core';

const TAGS = /<(\/?)private>/gi;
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
  for (const { 0: tag, 1: slash, index } of text.matchAll(TAGS)) {
    if (!slash) open.push(index);
    const start = slash ? open.pop() : undefined;
    if (start !== undefined) hide(start, index + tag.length);
  }
  if (toTheEnd && open[0] !== undefined) hide(open[0], text.length);
  const kept = spans.map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.[1] ?? 0)].join(PRIVATE);
}

/** A person who forgets the closing tag still meant the text to be private. */
export function withoutPrivateEnd(event: Event): Event {
  return event.kind === 'prompt' ? { ...event, text: withoutPrivate(event.text, true) } : event;
}
