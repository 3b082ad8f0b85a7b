import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ContextReport } from '@carryon/core';
import { type Calibration, type ContextUse, estimateThreshold, type Reading } from '@carryon/gauge';
import { replaceFile } from '@carryon/memory/internal';
import { fileNameFor } from '../../system/files.ts';
import type { Home } from '../../system/home.ts';
import { forgetOld } from '../../system/marks.ts';

/** What the archive showed of a session when its last turn ended, with what the harness said then. */
export type Observation = ContextUse & Pick<Reading, 'health'> & { report: ContextReport };

/** Each file has one writer: the background, the status line, and whichever process last learned about a model. */
interface Files {
  observed: Observation;
  'status-line': ContextReport;
  model: Calibration;
}

/**
 * The figures behind the gauge. They are in small files and not in the store, so that a hook or a status line can
 * read them at once. They are only a cache: one that is missing, damaged or cannot be written costs an estimate.
 */
export class Meter {
  readonly #folder: string;

  constructor(home: Home) {
    this.#folder = join(home.dataDir, 'gauge');
  }

  /** `key` is a session's id, or for `model` a model's. */
  get<Kind extends keyof Files>(kind: Kind, key: string): Files[Kind] | undefined {
    const path = this.#path(kind, key);
    try {
      // Most are missing at every tool call, and an exception costs more than a look.
      return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
    } catch {
      return undefined;
    }
  }

  set<Kind extends keyof Files>(kind: Kind, key: string, value: Files[Kind] | undefined): void {
    const text = JSON.stringify(value) ?? '';
    if (text === (JSON.stringify(this.get(kind, key)) ?? '')) return;
    try {
      mkdirSync(dirname(this.#path(kind, key)), { recursive: true, mode: 0o700 });
      replaceFile(this.#path(kind, key), text, { mode: 0o600, fsync: false });
    } catch {
      // The store is in the same folder, and its failure is reported.
    }
  }

  /** Forgets a session's figures, as its context has been emptied. */
  reset(sessionId: string): void {
    this.set('observed', sessionId, undefined);
    this.set('status-line', sessionId, undefined);
  }

  forgetOld(): void {
    forgetOld(this.#folder);
  }

  /**
   * A session's level, from the best source for each figure: the harness's own count, the status line, the
   * transcript's last usage, and last an estimate. Undefined while nothing is known.
   */
  read(sessionId: string, now: ContextReport = {}): Reading | undefined {
    const observed = this.get('observed', sessionId);
    const statusLine = this.get('status-line', sessionId);
    const reports = [now, statusLine, observed?.report];
    const first = <Field extends keyof ContextReport>(field: Field) =>
      reports.map((report) => report?.[field]).find(Boolean);

    const counted = (now.threshold ? now.tokens : undefined) || statusLine?.tokens || now.tokens;
    const tokens = counted || observed?.tokens;
    const window = first('window');
    const exact = first('threshold');
    const calibration = this.get('model', first('model') ?? observed?.model ?? '') ?? {};
    const threshold = exact ?? (window && estimateThreshold(calibration, first('likelyThreshold') ?? window, window));
    if (!tokens || !threshold) return undefined;
    const estimated = !exact || (!counted && observed?.estimated);
    return { tokens, threshold, estimated, tokensPerTurn: observed?.tokensPerTurn, health: observed?.health };
  }

  #path(kind: keyof Files, key: string): string {
    return join(this.#folder, `${kind}-${fileNameFor(key)}.json`);
  }
}
