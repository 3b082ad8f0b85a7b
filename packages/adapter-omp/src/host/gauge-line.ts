import type { EffectOf } from '@carryon/core/client';
import { type GaugeOptions, type Reading, renderGauge } from '@carryon/gauge';
import { OURS } from '../conventions.ts';
import type { Context, Terminal } from './api.ts';

/** 9 and 0, since the lower digits answer the agent's numbered questions. */
const KEYS = new Map([
  ['9', 'relay'],
  ['0', 'quiet'],
]);
const OFFER = '  9: Relay  0: Not now';

/** The one line above the prompt. While a relay is on offer, a digit typed into the empty prompt answers it. */
export class GaugeLine {
  /** Runs the `/carryon:` command that a key stands for. */
  onKey: ((command: string) => Promise<void>) | undefined;
  #drawn: string | undefined;
  #terminal: Terminal | undefined;
  #stopListening: (() => void) | undefined;

  draw(context: Context, gauge: EffectOf<'gauge'>): void {
    if (JSON.stringify(gauge) === this.#drawn) return;
    this.#drawn = JSON.stringify(gauge);
    const { ui, mode } = context;
    const reading = gauge.reading as Reading | undefined;
    const look = gauge.look as GaugeOptions;
    this.#stopListening?.();
    this.#stopListening = undefined;
    if (!reading || mode !== 'tui') {
      ui.setWidget(
        OURS,
        reading && [renderGauge(reading, { ...look, style: look.style === 'ascii' ? 'ascii' : 'plain' })],
      );
      return;
    }
    ui.setWidget(OURS, (terminal) => {
      this.#terminal = terminal;
      const render = (columns: number) => {
        const offer = gauge.offer && context.isIdle() && columns > OFFER.length + 5 ? OFFER : '';
        return [` ${renderGauge(reading, { ...look, columns: columns - 1 - offer.length })}${offer}`];
      };
      return { render, invalidate() {} };
    });
    if (gauge.offer) this.#stopListening = ui.onTerminalInput((key) => this.#press(context, key));
  }

  #press(context: Context, key: string): { consume: true } | undefined {
    const command = KEYS.get(key);
    // In a dialog or a list, a digit is that dialog's.
    const isAtPrompt = 'addToHistory' in (this.#terminal?.getFocused() ?? {}) && context.ui.getEditorText() === '';
    if (!command || !isAtPrompt || !context.isIdle()) return undefined;
    context.setTimeout(() => this.onKey?.(command), 0);
    return { consume: true };
  }
}
