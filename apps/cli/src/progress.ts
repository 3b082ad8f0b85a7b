import type { Progress } from '@carryon/engine';
import { SingleBar } from 'cli-progress';
import { count, remark } from './output.ts';

const LINE_EVERY_MS = 2000;

/** For long work: a line every few seconds, which counts in `noun`s. Work that `isSlow` also gets one first and last. */
export function progressLines(noun: string, { isSlow = false } = {}): Progress {
  let shownAt = isSlow ? 0 : Date.now();
  return (done, total) => {
    if (Date.now() - shownAt < LINE_EVERY_MS && !(isSlow && done === total)) return;
    shownAt = Date.now();
    remark(`${done.toLocaleString('en')} of ${count(total, noun)}`);
  };
}

/** Shows a bar while transcripts are read, but only on a terminal. */
export async function withReadingBar<T>(read: (onProgress: Progress) => Promise<T>): Promise<T> {
  const bar = new SingleBar({
    format: 'Reading transcripts {bar} {percentage}%',
    stream: process.stderr,
    clearOnComplete: true,
    linewrap: true,
    barCompleteChar: '█',
    barIncompleteChar: '░',
  });
  try {
    return await read((done, total) => {
      if (done === total) bar.stop();
      else if (done === 0) bar.start(total, 0);
      else bar.update(done);
    });
  } finally {
    bar.stop();
  }
}
