import { quoted } from './markup.ts';

/** Says how the model gets the whole of what has this id. With an empty answer, nothing is said of that. */
export type HowToFetch = (id: string) => string;

/** `sentence` about the way to fetch `id`, or nothing if there is no way. By default that is carryon's command. */
export function pointer(id: string, howToFetch: HowToFetch | undefined, sentence: (how: string) => string): string {
  const how = howToFetch ? howToFetch(id) : `carryon show ${id}`;
  return how && sentence(quoted(how));
}
