import type { Progress } from '@carryon/engine';
import { SingleBar } from 'cli-progress';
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
  #stage: { title: string; startedAt: number; bar: SingleBar } | undefined;
  #lineAt = 0;

  /** With no `total`, it is not known how far the stage is. */
  show(title: string, done: number, total: number): void {
    if (this.#stage?.title !== title) {
      this.stop();
      const bar = new SingleBar({ ...LOOK, barsize: 24, format: total > 0 ? `${title} {bar} {text}` : `${title}…` });
      this.#stage = { title, startedAt: Date.now(), bar };
      this.#lineAt = 0;
      bar.start(1, 0, { text: '' });
    }
    const share = total > 0 ? done / total : 0;
    const spent = Date.now() - this.#stage.startedAt;
    const isKnown = spent > LINE_EVERY_MS && share > 0 && share < 1;
    const left = isKnown ? `, ${ms(Math.max(1000, spent / share - spent), { long: true })} left` : '';
    const text = `${Math.floor(share * 100)}%${left}`;
    this.#stage.bar.update(share, { text });
    if (process.stderr.isTTY || Date.now() - this.#lineAt < LINE_EVERY_MS * 5) return;
    this.#lineAt = Date.now();
    remark(total > 0 ? `${title} ${text}` : `${title}…`);
  }

  stop(): void {
    this.#stage?.bar.stop();
  }
}
