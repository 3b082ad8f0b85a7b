import { printable } from '../text.ts';

const TAG = 'carryon-history';

/** Labels text as ours, for the model and for {@link withoutInjections}. */
export function asInjection(text: string): string {
  return `<${TAG}>\n${text}\n</${TAG}>`;
}

/** `text` without anything that we injected, so that recalled history is never archived as new. */
export function withoutInjections(text: string): string {
  const open = `<${TAG}>\n`;
  const close = `\n</${TAG}>`;
  let kept = '';
  let from = 0;
  for (let start = text.indexOf(open); start >= 0; start = text.indexOf(open, from)) {
    const end = text.indexOf(close, start);
    if (end < 0) break;
    kept += text.slice(from, start);
    from = end + close.length;
  }
  return kept + text.slice(from);
}

/** What the archive keeps of a text that was all ours. */
export const INJECTION_MARK = '[history from carryon]';

export function isOnlyInjection(text: string): boolean {
  const rest = withoutInjections(text);
  return text === INJECTION_MARK || (rest !== text && !rest.trim());
}

/** Stored text as it may stand inside an injection: it cannot close or forge the tags that say who wrote what. */
export function quoted(text: string): string {
  return printable(text).replace(/<(?=\/?(?:carryon-history|system-reminder|user-typed|agent-wrote)\b)/gi, '&lt;');
}
