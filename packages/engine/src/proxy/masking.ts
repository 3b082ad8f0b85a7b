import type { Place, Proxying, WireCall, WireText } from '@carryon/core';
import type { Screen } from '@carryon/shield/screen';
import type { ProjectShield } from '../secrets/project-shield.ts';
import { SentTexts } from '../secrets/sent-texts.ts';
import { readBody } from './body.ts';
import { RecentRequests } from './recent-requests.ts';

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
  readonly #once = new SentTexts();
  readonly #calls = new Map<string, WireCall>();
  readonly #recent: RecentRequests;

  constructor(
    readonly place: Place,
    private readonly proxying: Proxying,
    /** Called when a request has held a secret, which the harness would send again with no proxy. */
    private readonly onSecret: () => void,
  ) {
    this.#recent = new RecentRequests(proxying.format.history);
  }

  /** A request's JSON, with each text that holds a secret replaced. */
  mask(json: Buffer, { screen }: ProjectShield): Promise<Buffer> {
    return this.#recent.mask(json, async (unseen) => {
      const { body, texts } = readBody(unseen, this.proxying.format, this.#calls);
      await this.#replace(texts, screen);
      return Buffer.from(JSON.stringify(body));
    });
  }

  async #replace(texts: readonly WireText[], screen: Screen): Promise<void> {
    const plain = (text: unknown) => maskUnwrapped(String(text), (value) => screen.mask(value, SOURCE));
    const first = ({ text, answers }: WireText) => {
      if (!answers) return plain(text);
      const call = { ...answers, action: this.proxying.actionOf(answers, [...this.#calls.values()]) };
      return maskUnwrapped(text, (value) => screen.maskResult(call, value));
    };

    const results = new Map<WireText, { value: string }>();
    for (const each of texts) {
      const key = `${each.answers?.id ?? ''} ${each.text}`;
      results.set(each, await this.#once.get(key, () => ({ value: first(each) })));
    }
    await this.#once.settle(plain);
    const changed = [...results].filter(([{ text }, { value }]) => value !== text);
    for (const [each, { value }] of changed) each.replace(value);
    if (changed.length > 0) this.onSecret();
  }
}
