import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type * as z from 'zod';
import { replaceFile } from './replace.ts';

const encoded = <Line>(line: Line) => `\n${JSON.stringify({ version: 1, ...line })}`;

/** A private file of JSON lines that grows. Processes may append at once, and a torn line costs only itself. */
export class Journal<Line> {
  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<Line>,
  ) {}

  add(line: Line): void {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    appendFileSync(this.path, encoded(line), { mode: 0o600 });
  }

  /** Only under a lock that all who add to it hold. */
  replace(lines: Line[]): void {
    replaceFile(this.path, lines.map(encoded).join(''), { mode: 0o600 });
  }

  /** The oldest first. */
  lines(): Line[] {
    return (existsSync(this.path) ? readFileSync(this.path, 'utf8') : '').split('\n').flatMap((text) => {
      try {
        return text ? [this.schema.parse(JSON.parse(text))] : [];
      } catch {
        return [];
      }
    });
  }
}
