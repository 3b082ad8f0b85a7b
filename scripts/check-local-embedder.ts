/**
 * Runs the `local` type of embedder through the real @huggingface/transformers, on a tiny model that is generated here. The library
 * is too large for the lockfile, so this is no part of `npm test`:
 *
 *   npm install --no-save --ignore-scripts @huggingface/transformers
 *   npx tsx --conditions=@carryon/source scripts/check-local-embedder.ts
 */
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { embedArchive, localEmbedder, search } from '@carryon/memory';
import { withArchive } from '../bench/search-archive.ts';

/** The whole model: a vector for each word. */
const WORDS = {
  '[PAD]': [0, 0, 0],
  '[UNK]': [0, 0, 0.1],
  car: [1, 0, 0],
  automobile: [1, 0, 0],
  dog: [0, 1, 0],
  puppy: [0, 1, 0],
};

/** A protobuf message, from field numbers and values. Every number and length here fits in two bytes. */
function message(...fields: [number, number | string | Buffer][]): Buffer {
  const varint = (n: number) => Buffer.from(n < 128 ? [n] : [(n % 128) + 128, n >> 7]);
  return Buffer.concat(
    fields.flatMap(([field, value]) =>
      typeof value === 'number'
        ? [varint(field * 8), varint(value)]
        : [varint(field * 8 + 2), varint(Buffer.byteLength(value)), Buffer.from(value)],
    ),
  );
}

/** One Gather node, with the field numbers of onnx.proto. */
function onnxModel(): Buffer {
  const FLOAT = 1;
  const INT64 = 7;
  const rows = Object.values(WORDS);
  const tensor = (name: string, type: number) => message([1, name], [2, message([1, message([1, type])])]);
  const table = message(
    [1, rows.length],
    [1, 3],
    [2, FLOAT],
    [8, 'table'],
    [9, Buffer.from(Float32Array.from(rows.flat()).buffer)],
  );
  const gather = message([1, 'table'], [1, 'input_ids'], [2, 'last_hidden_state'], [4, 'Gather']);
  const graph = message(
    [1, gather],
    [2, 'tiny'],
    [5, table],
    [11, tensor('input_ids', INT64)],
    [12, tensor('last_hidden_state', FLOAT)],
  );
  return message([1, 8], [7, graph], [8, message([2, 13])]);
}

function writeModel(folder: string): void {
  const vocab = Object.fromEntries(Object.keys(WORDS).map((word, index) => [word, index]));
  const files = {
    'config.json': { model_type: 'bert' },
    'tokenizer_config.json': {
      tokenizer_class: 'BertTokenizer',
      pad_token: '[PAD]',
      unk_token: '[UNK]',
      model_max_length: 512,
    },
    'tokenizer.json': {
      added_tokens: [],
      normalizer: null,
      post_processor: null,
      decoder: null,
      pre_tokenizer: { type: 'BertPreTokenizer' },
      model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab },
    },
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));
  mkdirSync(join(folder, 'onnx'));
  writeFileSync(join(folder, 'onnx', 'model.onnx'), onnxModel());
}

const folder = mkdtempSync(join(tmpdir(), 'carryon-model-'));
try {
  writeModel(folder);
  await withArchive(async (archive) => {
    const embedder = localEmbedder({ model: folder });
    const events = ['the car is red', 'my dog is ill today'].map((text) => ({
      id: text,
      at: new Date().toISOString(),
      kind: 'prompt' as const,
      text,
    }));
    await archive.add({ id: 's', harness: 'check', project: 'p', worktree: '/p' }, events);
    assert.equal(await embedArchive(archive, embedder), 2);
    assert.equal((await search(archive, 'automobile', { embedder })).hits[0]?.id, 'the car is red');
    assert.equal((await search(archive, 'puppy', { embedder })).hits[0]?.id, 'my dog is ill today');
  });
  console.log('The local embedder loads a model, and search finds by meaning with it.');
} finally {
  rmSync(folder, { recursive: true });
}
