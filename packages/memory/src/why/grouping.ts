/** Operators from the loosest to the tightest, as in C and the languages that follow it. */
const PRECEDENCE = [
  '?',
  '|| ?? or',
  '&& and',
  'not',
  '|',
  '^',
  '&',
  '== != === !== < > <= >= in instanceof',
  '<< >> >>>',
  '+ -',
  '* / % //',
  '**',
  '! ~ await typeof',
  '. ?. [',
];
const LEVELS = new Map(PRECEDENCE.flatMap((signs, level) => signs.split(' ').map((sign) => [sign, level] as const)));
const POSTFIX = PRECEDENCE.length - 1;
/** After these, the order among equals matters too: `a - (b - c)`. */
const ORDERED = ['-', '/', '//', '%'];

const PIECE =
  /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\p{L}\p{N}\p{M}_$]+|[-=]>|\?[.?]|[!=]==?|[<>]=|>>>|([&|*/<>])\1|\S/gu;
const CALLEE = /^(?!(?:if|elif|while|for|return|yield|assert|case|else)$).*[\p{L}\p{N}_$]$/u;

interface Open {
  /** Among the pieces. */
  index: number;
  /** The level of the loosest operator directly inside. */
  loosest: number;
}

/**
 * Where in `source` those parentheses are without which it would mean something else: those of `(a + b) * c` and of
 * `round(a) * b`, but not of `(a * b) + c` or `return (a)`. It may be any stretch of any language, so this goes only by
 * the operators inside a pair and beside it.
 */
export function neededParentheses(source: string): Set<number> {
  const pieces = [...source.matchAll(PIECE)];
  const textAt = (index: number) => pieces[index]?.[0] ?? '';
  const needed = new Set<number>();
  const stack: Open[] = [];
  for (const [index, { 0: piece, index: at }] of pieces.entries()) {
    const inner = stack.at(-1);
    if (inner) inner.loosest = Math.min(inner.loosest, LEVELS.get(piece) ?? Infinity);
    if (/^[([{]$/.test(piece)) stack.push({ index, loosest: Infinity });
    const open = /^[)\]}]$/.test(piece) ? stack.pop() : undefined;
    // Markup in parentheses, as JSX is, has no operators.
    if (!open || piece !== ')' || textAt(open.index) !== '(' || textAt(open.index + 1) === '<') continue;
    if (isNeeded(textAt(open.index - 1), open.loosest, textAt(index + 1)))
      needed.add(pieces[open.index]?.index ?? at).add(at);
  }
  return needed;
}

function isNeeded(before: string, loosest: number, after: string): boolean {
  const [left, right] = [LEVELS.get(before), LEVELS.get(after)];
  if (left === undefined && CALLEE.test(before)) return right !== undefined;
  if (right !== undefined && loosest < right) return true;
  if (left === undefined || left === POSTFIX) return false;
  return loosest < left || (loosest === left && ORDERED.includes(before));
}
