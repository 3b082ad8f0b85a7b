import { createContext, use } from 'react';

/** The words that a search found, for the event that it led to. They are in the pattern's one group. */
export const Sought = createContext<RegExp | undefined>(undefined);

/** `words` are as a hit's link has them: with a space between. */
export function patternOf(words: string): RegExp | undefined {
  const escaped = (word: string) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const all = words.split(' ').filter(Boolean);
  all.sort((a, b) => b.length - a.length);
  return all.length > 0 ? new RegExp(`(${all.map(escaped).join('|')})`, 'gi') : undefined;
}

export function marked(text: string, pattern: RegExp | undefined) {
  return pattern
    ? text.split(pattern).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))
    : text;
}

export function Marked({ text }: { text: string }) {
  return marked(text, use(Sought));
}
