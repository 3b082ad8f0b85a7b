export interface Size {
  width: number;
  height: number;
}

/** The largest size of the same shape that has no side over `longest`. It never enlarges. */
export function fitWithin({ width, height }: Size, longest: number): Size {
  const scale = Math.min(1, longest / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** Anthropic's formula, once its API has scaled the image down to fit both of the model's limits. */
function claudeTokens(size: Size, longest: number, most: number): number {
  const { width, height } = fitWithin(size, longest);
  return Math.min(most, Math.ceil((width * height) / 750));
}

/** Claude up to 4.6, in any provider's spelling. Later models take larger images. */
const EARLIER_CLAUDE = /claude-(?:3|(?:opus|sonnet|haiku)-4(?:[-.][0-6])?(?![-.]?\d{1,2}(?!\d)))/;

/** What the provider charges for an image of this size, or undefined for a model whose formula is not known here. */
export function imageTokens(size: Size, model: string): number | undefined {
  if (!/claude/.test(model)) return undefined;
  return EARLIER_CLAUDE.test(model) ? claudeTokens(size, 1568, 1600) : claudeTokens(size, 2576, 4784);
}

export interface ShrinkPolicy {
  longestSide: number;
  /** Shrink also where that is not known to save tokens. */
  always?: boolean;
}

/** About what the line that tells the agent of the change costs. */
const NOTE_TOKENS = 60;

/** The size to send in place of `sent`, and the tokens that this saves after its note. Undefined to leave it alone. */
export function planShrink(
  sent: Size,
  model: string,
  { longestSide, always }: ShrinkPolicy,
): { size: Size; savedTokens: number | undefined } | undefined {
  if (Math.max(sent.width, sent.height) <= longestSide) return undefined;
  const size = fitWithin(sent, longestSide);
  const before = imageTokens(sent, model);
  const after = imageTokens(size, model);
  const savedTokens = before && after && before - after - NOTE_TOKENS;
  return always || (savedTokens ?? 0) > 0 ? { size, savedTokens } : undefined;
}
