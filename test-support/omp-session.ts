import { randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

type Fields = Record<string, unknown>;

/** Writes sessions in omp's format: each entry is a child of the one before, a millisecond later. */
export class OmpSession {
  readonly entries: Fields[] = [];
  /** The parent of the next entry. Set it back to branch. */
  leaf: string | null = null;
  #time = 0;

  constructor(
    readonly id: string = randomUUID(),
    header: Fields = {},
  ) {
    this.entries.push(
      { type: 'title', v: 1, title: '', pad: ' '.repeat(170) },
      { type: 'session', version: 3, id, timestamp: this.#now(), cwd: '/work/shop', ...header },
    );
  }

  #now(): string {
    this.#time = Math.max(this.#time + 1, Date.now());
    return new Date(this.#time).toISOString();
  }

  add(type: string, fields: Fields = {}): this {
    const id = randomBytes(4).toString('hex');
    this.entries.push({ type, id, parentId: this.leaf, timestamp: this.#now(), ...fields });
    this.leaf = id;
    return this;
  }

  message(role: string, fields: Fields): this {
    return this.add('message', { message: { role, ...fields } });
  }

  user(text: string, attribution = 'user'): this {
    return this.message('user', { content: [{ type: 'text', text }], attribution });
  }

  assistant(content: Fields[], fields: Fields = {}): this {
    const usage = { input: 10, cacheRead: 900, cacheWrite: 90, output: 5 };
    return this.message('assistant', { content, model: 'test-model', usage, stopReason: 'stop', ...fields });
  }

  reply(text: string): this {
    return this.assistant([{ type: 'text', text }]);
  }

  /** A call and its result. Every call has the same id, as with some providers. */
  tool(name: string, input: Fields, text = 'ok', result: Fields = {}): this {
    this.assistant([{ type: 'toolCall', id: 'call_0', name, arguments: input }]);
    const content = [{ type: 'text', text }];
    return this.message('toolResult', { toolCallId: 'call_0', toolName: name, content, isError: false, ...result });
  }

  edit(path: string): this {
    return this.tool('edit', { input: `[${path}#A211]\nPUT 1.=1:\n+changed\n` });
  }

  /** The same conversation in pi's first format, which has no title slot, ids or parents. */
  asPi(): string {
    const lines = this.entries.slice(1).map(({ parentId, version, id, ...entry }) => ({
      ...entry,
      ...(entry.type === 'session' && { id }),
    }));
    return lines.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  }

  text(): string {
    return this.entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  }

  save(path: string): string {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, this.text());
    return path;
  }
}
