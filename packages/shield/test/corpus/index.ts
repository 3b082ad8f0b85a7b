import { createRandom, RENDERINGS } from '../random.ts';
import { LOOK_ALIKES } from './look-alikes.ts';
import { NAMED, type Name, PASSWORD_SETTINGS, WHOLE } from './secrets.ts';
import { KEY_NAMES, KEYS, PASSWORD_NAMES, PASSWORDS } from './values.ts';

export interface Sample {
  kind: string;
  text: string;
  /** The part of the text that must not survive. A look-alike has none. */
  secret?: string;
}

const { plain, crlf, numbered, coloured, json } = RENDERINGS;

/** Made-up secrets in their settings, and look-alikes: each kind `rounds` times, as various tools show it. */
export function* corpus(seed: string, rounds: number): Generator<Sample> {
  const r = createRandom(seed);
  const shown = (text: string) => r.pick([plain, plain, crlf, numbered, coloured, json])(text);
  for (let round = 0; round < rounds; round++) {
    for (const [kind, place] of Object.entries(NAMED)) {
      const [names, values] = round % 2 ? [KEY_NAMES, KEYS] : [PASSWORD_NAMES, PASSWORDS];
      const secret = r.pick(values)(r);
      yield { kind, text: shown(place(spell(r.pick(names)), secret)), secret };
    }
    for (const [kind, place] of Object.entries(PASSWORD_SETTINGS)) {
      const value = r.pick(PASSWORDS)(r);
      const text = shown(place(value));
      yield { kind, text, secret: text.includes(value) ? value : encodeURIComponent(value) };
    }
    for (const [kind, make] of Object.entries(WHOLE)) {
      const parts = make(r);
      yield { kind, text: shown(parts.join('')), secret: parts[1] };
    }
    for (const make of LOOK_ALIKES) {
      const text = make(r);
      yield { kind: text.slice(0, 12), text: shown(text) };
    }
  }
}

function spell(words: string): Name {
  const snake = words.replaceAll(' ', '_');
  const pascal = words.replace(/(?:^| )(.)/g, (_, letter: string) => letter.toUpperCase());
  const camel = words.charAt(0) + pascal.slice(1);
  return { words, snake, upper: snake.toUpperCase(), kebab: words.replaceAll(' ', '-'), camel, pascal };
}
