import type { Place, Proxying, WireText } from '@carryon/core';
import { MaskedOnce } from '../secrets/masked-once.ts';
import type { ProjectShield } from '../secrets/project-shield.ts';

const SOURCE = 'a request';
/** A line of JSON with a tool's output in one of its fields, escaped. */
const WRAPPER = /^((?=[{[].*"(?:output|stdout|text)":").*)$/m;

/** Undefined unless writing the value would give this very text again. */
function parseExactly(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return JSON.stringify(value) === text ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Gives `mask` what a text wraps in JSON as it was before that, so that a file's lines are lines again. */
function maskUnwrapped(text: string, mask: <Value>(value: Value) => Value): string {
  const pieces = text.split(WRAPPER);
  const values = pieces.map((piece, index) => (index % 2 === 1 ? parseExactly(piece) : undefined));
  if (values.every((value) => value === undefined)) return mask(text);
  return pieces.map((piece, index) => (values[index] ? JSON.stringify(mask(values[index])) : mask(piece))).join('');
}

/** Masks the requests of one session. */
export class SessionMasking {
  readonly #once = new MaskedOnce();

  constructor(
    readonly place: Place,
    private readonly proxying: Proxying,
  ) {}

  /** Replaces each of a request's texts that holds a secret. */
  async mask(texts: readonly WireText[], { screen }: ProjectShield): Promise<void> {
    const plain = (text: unknown) => maskUnwrapped(String(text), (value) => screen.mask(value, SOURCE));
    const calls = [...new Set(texts.flatMap(({ answers }) => answers ?? []))];
    const first = ({ text, answers }: WireText) => {
      if (!answers) return plain(text);
      const call = { ...answers, action: this.proxying.actionOf(answers, calls) };
      return maskUnwrapped(text, (value) => screen.maskResult(call, value));
    };

    const results = new Map<WireText, { value: string }>();
    for (const each of texts) {
      const key = `${each.answers?.id ?? ''} ${each.text}`;
      results.set(each, await this.#once.get(key, () => ({ value: first(each) })));
    }
    await this.#once.settle(plain);
    for (const [each, { value }] of results) if (value !== each.text) each.replace(value);
  }
}
