import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const ALPHANUMERIC = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

export function randomText(length: number): string {
  return Array.from({ length }, () => ALPHANUMERIC[randomInt(ALPHANUMERIC.length)]).join('');
}

/** A made-up secret that a rule recognises by its shape. */
export const madeUpToken = () => ['ghp', randomText(36)].join('_');

/** A made-up secret that only its name, or having been learned, gives away. */
export const madeUpPassword = () => `Zq7${randomText(15)}`;

/** The files under `folder` that hold `text`. It cannot see into compressed data: read that back as well. */
export function filesHolding(folder: string, text: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (name) =>
      statSync(join(folder, name), { throwIfNoEntry: false })?.isFile() &&
      readFileSync(join(folder, name)).includes(text),
  );
}
