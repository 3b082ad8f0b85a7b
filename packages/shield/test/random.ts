import { createHash } from 'node:crypto';

export const DIGITS = '0123456789';
export const LOWER = 'abcdefghijklmnopqrstuvwxyz';
export const UPPER = LOWER.toUpperCase();

/** Made-up values from a seed, so that no secret-shaped text is ever committed and a failure can be repeated. */
export function createRandom(seed: string) {
  let counter = 0;
  const int = (bound: number) => createHash('sha256').update(`${seed} ${counter++}`).digest().readUInt32BE() % bound;
  const pick = <T>(items: ArrayLike<T>) => items[int(items.length)] as T;
  const from = (alphabet: string) => (length: number) => Array.from({ length }, () => pick(alphabet)).join('');
  const bytes = (length: number) => Buffer.from(Array.from({ length }, () => int(256)));
  const hex = from(`${DIGITS}abcdef`);
  const alnum = from(UPPER + LOWER + DIGITS);
  return {
    int,
    pick,
    from,
    bytes,
    hex,
    alnum,
    uuid: () => [8, 4, 4, 4, 12].map(hex).join('-'),
    githubToken: () => `ghp_${alnum(36)}`,
    /** The lines of a key's body. */
    block: (length: number, width = 64) =>
      bytes(length)
        .toString('base64')
        .match(new RegExp(`.{1,${width}}`, 'g')) ?? [],
  };
}

export type Random = ReturnType<typeof createRandom>;

export function armour(label: string, body: readonly string[]): string {
  const dashes = '-'.repeat(5);
  return [`${dashes}BEGIN ${label}${dashes}`, ...body, `${dashes}END ${label}${dashes}`].join('\n');
}

export const base64 = (text: string) => Buffer.from(text).toString('base64');

const mapLines = (map: (line: string, number: number) => string) => (text: string) =>
  text
    .split('\n')
    .map((line, index) => map(line, index + 1))
    .join('\n');

/** The ways in which tools show a text. */
export const RENDERINGS = {
  plain: (text: string) => text,
  crlf: (text: string) => `${text}\n`.replaceAll('\n', '\r\n'),
  numbered: mapLines((line, number) => `${String(number).padStart(6)}\t${line}`),
  viewer: mapLines((line, number) => `${String(number).padStart(6)}→${line}`),
  grep: mapLines((line, number) => `deploy/app.conf-${number}-${line}`),
  diff: mapLines((line) => `+${line}`),
  coloured: mapLines((line) => `\x1b[32m${line}\x1b[0m`),
  json: (text: string) => JSON.stringify({ stdout: `${text}\n` }),
  nestedJson: (text: string) => JSON.stringify({ body: JSON.stringify({ stdout: `${text}\n` }) }),
};
