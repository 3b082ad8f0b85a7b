import type { Finding } from './detect/span.ts';

/** A finding with its text exactly as it stood, and the placeholder that replaced it. Offsets are the original's. */
export interface Secret extends Finding {
  readonly value: string;
  readonly placeholder: string;
  /** The setting that holds it, in a secret file. */
  readonly name?: string;
  /** If `value` holds escapes, or seems to: what it stands for. There are several if that cannot be told. */
  readonly readings?: readonly string[];
}

export interface Masked {
  readonly text: string;
  readonly secrets: readonly Secret[];
}

const growthOf = ({ placeholder, value }: Secret) => placeholder.length - value.length;

export function render(text: string, secrets: readonly Secret[]): string {
  let masked = '';
  let position = 0;
  for (const { start, end, placeholder } of secrets) {
    masked += text.slice(position, start) + placeholder;
    position = end;
  }
  return masked + text.slice(position);
}

/** Moves findings in a rendered text, all of them outside its placeholders, to their places in the original. */
export function toSource(findings: readonly Finding[], rendered: readonly Secret[]): Finding[] {
  let index = 0;
  let growth = 0;
  return findings.map(({ ruleId, start, end }) => {
    for (let secret = rendered[index]; secret && secret.start + growth < start; secret = rendered[++index]) {
      growth += growthOf(secret);
    }
    return { ruleId, start: start - growth, end: end - growth };
  });
}

const CUT_NOTE = '\n[The rest was cut: it is too long to check for secrets.]';

/** Renders as much as fits in `maxLength` together with a note, never cutting through a secret or a character. */
export function cutToLength(text: string, secrets: readonly Secret[], maxLength: number): Masked {
  const kept: Secret[] = [];
  let cut = Math.max(0, maxLength - CUT_NOTE.length);
  for (const secret of secrets) {
    const cutIfKept = cut - Math.max(0, growthOf(secret));
    if (secret.end > cutIfKept) {
      cut = Math.min(cut, secret.start);
      break;
    }
    kept.push(secret);
    cut = cutIfKept;
  }
  if ((text.codePointAt(cut - 1) ?? 0) > 0xffff) cut--;
  return { text: render(text.slice(0, cut), kept) + CUT_NOTE, secrets: kept };
}
