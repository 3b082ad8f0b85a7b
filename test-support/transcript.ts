import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

type Fields = Record<string, unknown>;

/** Writes transcripts in Claude Code's format: each record is a child of the one before, a millisecond later. */
export class Transcript {
  readonly records: Fields[] = [];
  /** The parent of the next record. Set it back to rewind. */
  leaf: string | null = null;
  #time = 0;

  constructor(
    readonly sessionId: string = randomUUID(),
    private readonly envelope: Fields = {},
    /** Where ids and times come from, for a transcript that must be the same in every run. */
    private readonly source: { newId(): string; now(): number } = { newId: randomUUID, now: () => Date.now() },
  ) {}

  add(fields: Fields): this {
    const uuid = this.source.newId();
    this.#time = Math.max(this.#time + 1, this.source.now());
    const timestamp = new Date(this.#time).toISOString();
    const usual = {
      isSidechain: false,
      cwd: '/work/shop',
      sessionId: this.sessionId,
      entrypoint: 'cli',
      gitBranch: 'main',
    };
    this.records.push({ parentUuid: this.leaf, ...usual, ...this.envelope, uuid, timestamp, ...fields });
    this.leaf = uuid;
    return this;
  }

  user(content: unknown, fields: Fields = {}): this {
    return this.add({ type: 'user', message: { role: 'user', content }, ...fields });
  }

  assistant(block: Fields, id = `msg_${this.source.newId()}`): this {
    const usage = { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90, output_tokens: 5 };
    return this.add({
      type: 'assistant',
      message: { id, role: 'assistant', model: 'test-model', content: [block], usage },
    });
  }

  reply(text: string): this {
    return this.assistant({ type: 'text', text });
  }

  /** A call and its result. */
  tool(
    name: string,
    input: Fields,
    content: unknown = 'ok',
    { error = false, details = undefined as unknown } = {},
  ): this {
    const id = `toolu_${this.source.newId()}`;
    this.assistant({ type: 'tool_use', id, name, input });
    return this.user([{ type: 'tool_result', tool_use_id: id, content, is_error: error }], { toolUseResult: details });
  }

  edit(path: string): this {
    return this.tool('Edit', { file_path: path, old_string: 'a', new_string: 'b' });
  }

  compact(summary = 'A summary.'): this {
    const boundary = {
      parentUuid: null,
      logicalParentUuid: this.leaf,
      compactMetadata: { trigger: 'auto', preTokens: 9000 },
    };
    return this.add({ type: 'system', subtype: 'compact_boundary', ...boundary }).user(summary, {
      isCompactSummary: true,
    });
  }

  text(): string {
    return this.records.map((record) => `${JSON.stringify(record)}\n`).join('');
  }

  save(path: string): string {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, this.text());
    return path;
  }
}
