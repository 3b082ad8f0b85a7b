/** A range of UTF-16 offsets; `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Where a secret is, and which rule found it. */
export interface Finding extends Span {
  readonly ruleId: string;
}

/** The rule of a setting's value in a secret file. */
export const SECRET_FILE = 'secret-file';
/** The rule of text that is hidden because it may be a secret file's. It can be restored, but is never learned. */
export const PRECAUTION = 'precaution';

/** How a detector hands over a finding. Findings may come in any order, and may overlap. */
export type Report = (ruleId: string, start: number, end: number) => void;

/** Sorts findings and joins those that overlap. A joined finding takes the rule with the lowest rank. */
export function merge(findings: Finding[], rank: (ruleId: string) => number): Finding[] {
  const merged: Finding[] = [];
  for (const next of findings.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || next.start >= last.end) {
      merged.push(next);
      continue;
    }
    const { ruleId } = rank(next.ruleId) < rank(last.ruleId) ? next : last;
    merged[merged.length - 1] = { ruleId, start: last.start, end: Math.max(last.end, next.end) };
  }
  return merged;
}

/** The parts of `findings` outside `holes`. Both are sorted and free of overlaps. */
export function subtract(findings: readonly Finding[], holes: readonly Span[]): Finding[] {
  const parts: Finding[] = [];
  let index = 0;
  for (const { ruleId, start, end } of findings) {
    let from = start;
    for (let hole = holes[index]; hole && hole.start < end; hole = holes[++index]) {
      if (hole.start > from) parts.push({ ruleId, start: from, end: hole.start });
      from = Math.max(from, hole.end);
      if (hole.end > end) break;
    }
    if (from < end) parts.push({ ruleId, start: from, end });
  }
  return parts;
}

/** Runs a sticky or global pattern from `index`. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Like `matchAt`, without the cost of a result. The pattern's `lastIndex` is left at the end of the match. */
export function matchesAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

/** The span of the first group that took part in a match, or of the whole match. The pattern needs the `d` flag. */
export function capturedSpan(match: RegExpExecArray): Span {
  const [start, end] = match.indices?.slice(1).find(Boolean) ?? [match.index, match.index + match[0].length];
  return { start, end };
}
