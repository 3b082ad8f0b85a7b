import { createHash, hash } from 'node:crypto';
import { createWriteStream, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CarryonError, describeError, type Env } from '@carryon/core';
import { getProxyForUrl } from 'proxy-from-env';
import { fetch, ProxyAgent } from 'undici';
import type { Home } from '../system/home.ts';
import { modelDir } from './folders.ts';
import { factsOf } from './models.ts';

/** HF_ENDPOINT names a mirror, as it does for Hugging Face's own clients. */
export const hubOf = (env: Env) => (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');

/** Those that are not there, or are not the bytes that they should be. A damaged model may still load, and mislead. */
export function missingFiles(home: Home, model: string): string[] {
  return Object.entries(factsOf(model).files).flatMap(([file, digest]) => {
    const path = join(modelDir(home, model), file);
    return existsSync(path) && (!digest || hash('sha256', readFileSync(path)) === digest) ? [] : file;
  });
}

/** Throws unless `model` is a folder with all of a model's files, or could be a name on the Hub. */
export function checkModelName(home: Home, model: string): void {
  const remedy =
    'Give a folder with onnx/model.onnx and its tokenizer, or the name of such a model on the Hugging Face Hub.';
  const missing = isAbsolute(model) ? missingFiles(home, model) : [];
  if (missing.length > 0) throw new CarryonError('usage', `${model} has no ${missing.join(', ')}.`, remedy);
  if (!isAbsolute(model) && !/^\w[\w.-]*\/\w[\w.-]*$/.test(model))
    throw new CarryonError('usage', `"${model}" is neither a folder nor a name such as OWNER/MODEL.`, remedy);
}

/** Fetches the files that are missing. Each appears whole or not at all. Progress is in bytes of each. */
export async function downloadModel(
  home: Home,
  model: string,
  env: Env,
  onProgress: (done: number, total: number) => void,
) {
  const { revision, files, weights } = factsOf(model);
  for (const file of missingFiles(home, model)) {
    const url = `${hubOf(env)}/${model}/resolve/${revision}/${file}`;
    const path = join(modelDir(home, model), file);
    const draft = `${path}.partial`;
    try {
      const digest = await download(url, draft, file === weights ? onProgress : undefined);
      if (digest !== (files[file] ?? digest)) throw new Error('it is not the file that was expected');
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      const cause = describeError((error instanceof TypeError && error.cause) || error);
      const remedy =
        'Check the name and the network, and run this again. HF_ENDPOINT names a mirror, and --model a folder.';
      const text = `${file} of ${model} could not be fetched from ${new URL(url).origin} (${cause}).`;
      throw new CarryonError('download-failed', text, remedy, { cause: error });
    }
  }
}

/** Returns the file's SHA-256. */
async function download(url: string, path: string, onProgress?: (done: number, total: number) => void) {
  const proxy = getProxyForUrl(url);
  const response = await fetch(url, { dispatcher: proxy ? new ProxyAgent(proxy) : undefined });
  if (!response.ok || !response.body) throw new Error(`the answer was ${response.status}`);
  const total = Number(response.headers.get('content-length'));
  const digest = createHash('sha256');
  let done = 0;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  await pipeline(
    response.body,
    async function* (pieces: AsyncIterable<Uint8Array>) {
      for await (const piece of pieces) {
        digest.update(piece);
        done += piece.length;
        onProgress?.(done, total && Math.max(done, total));
        yield piece;
      }
    },
    createWriteStream(path),
  );
  return digest.digest('hex');
}
