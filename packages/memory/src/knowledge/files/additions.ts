import { diffLines, diffWordsWithSpace } from 'diff';

/** A line that has been rewritten beyond this many words counts as new. */
const MOST_EDITS = 500;

/** `text` with all masked that is new since `before`. A secret or a private passage that was there already stays. */
export function withAdditionsMasked(text: string, before: string, mask: (text: string) => string): string {
  if (mask(before) === before) return mask(text);
  const parts = diffLines(before, text);
  return parts
    .map(({ added, removed, value }, index) => {
      if (!added) return removed ? '' : value;
      const masked = mask(value);
      const replaced = parts[index - 1]?.removed ? parts[index - 1]?.value : undefined;
      return replaced && hidesOnlyFrom(replaced, value, masked) ? value : masked;
    })
    .join('');
}

function hidesOnlyFrom(replaced: string, value: string, masked: string): boolean {
  const changes = diffWordsWithSpace(value, masked, { maxEditLength: MOST_EDITS });
  return changes?.every(({ removed, value: hidden }) => !removed || replaced.includes(hidden)) ?? false;
}
