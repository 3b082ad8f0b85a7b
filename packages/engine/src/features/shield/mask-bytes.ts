import type { ProjectShield } from '../../secrets/project-shield.ts';
import { decodeText } from '../../system/files.ts';

const NOT_ASCII = /[^\0-\x7f]+/g;

/**
 * A text with its secrets masked, and every other byte as it was, even one that is not UTF-8. Only UTF-16 comes out
 * as UTF-8.
 */
export function maskBytes(shield: ProjectShield, bytes: Buffer, source: string): Buffer {
  const text = decodeText(bytes);
  const { value, secrets } = shield.screen.masker.sync().mask(text, source);
  if (!text.includes('\uFFFD')) return Buffer.from(value);

  // Decoding keeps ASCII as it is, so the runs of other bytes and of other characters answer to each other.
  const runs =
    bytes
      .toString('latin1')
      .replace(/^\xef\xbb\xbf/, '')
      .match(NOT_ASCII) ?? [];
  const offsets = [...text.matchAll(NOT_ASCII)].map(({ 0: run, index }, rank) => ({ run, index, raw: runs[rank] }));
  const byOffset = new Map(offsets.map((each) => [each.index, each]));
  const original = (from: number, to: number) =>
    text.slice(from, to).replace(NOT_ASCII, (run, at: number) => {
      const whole = byOffset.get(from + at);
      return (whole?.run === run && whole.raw) || Buffer.from(run).toString('latin1');
    });
  const parts = secrets.map(
    ({ start, placeholder }, index) => original(secrets[index - 1]?.end ?? 0, start) + placeholder,
  );
  return Buffer.from(parts.join('') + original(secrets.at(-1)?.end ?? 0, text.length), 'latin1');
}
