import type { Progress } from '@carryon/engine';
import { Format, SingleBar } from 'cli-progress';
import ms from 'ms';
import { count, remark } from './output.ts';

const LINE_EVERY_MS = 2000;
const LOOK = { stream: process.stderr, linewrap: true, barCompleteChar: '█', barIncompleteChar: '░' };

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
    ...LOOK,
    format: 'Reading transcripts {bar} {percentage}%',
    clearOnComplete: true,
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

/** For long work in stages: a bar with the time left on a terminal, and elsewhere a line every few seconds. */
export class ProgressBar {
  #shown: { title: string; bar: SingleBar } | undefined;

  show(title: string, done: number, total: number): void {
    if (this.#shown?.title !== title) {
      this.stop();
      const bar = new SingleBar({
        ...LOOK,
        noTTYOutput: true,
        notTTYSchedule: LINE_EVERY_MS * 2,
        barsize: 24,
        etaBuffer: 500,
        format: (options, { progress, eta }) => {
          const left = Number(eta) > 0 && progress < 1 ? `, ${ms(Number(eta) * 1000, { long: true })} left` : '';
          const drawn = process.stderr.isTTY ? ` ${Format.BarFormat(progress, options)}` : '';
          return `${title}${drawn} ${Math.floor(progress * 100)}%${left}`;
        },
      });
      bar.start(total, done);
      this.#shown = { title, bar };
    }
    this.#shown.bar.setTotal(total);
    this.#shown.bar.update(done);
  }

  stop(): void {
    this.#shown?.bar.stop();
    this.#shown = undefined;
  }
}
