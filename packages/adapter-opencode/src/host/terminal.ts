/** A plugin for opencode's terminal, which runs in another thread than the hooks. It draws the gauge beside the prompt. */
import type { EffectOf } from '@carryon/core/client';
import { type GaugeOptions, type Reading, renderGauge } from '@carryon/gauge';
import { createElement, setProp } from '@opentui/solid';
import { GAUGE_COMMAND } from '../conventions.ts';

interface TerminalApi {
  event: { on(type: 'tui.command.execute', handler: (event: { properties: { command: string } }) => void): void };
  slots: {
    register(plugin: {
      slots: { session_prompt_right(context: unknown, props: { session_id: string }): unknown };
    }): void;
  };
  theme: { current: { textMuted: unknown } };
}

const COLUMNS = 44;
const OFFER = '  /carryon:relay';

function lineOf({ reading, look, offer }: EffectOf<'gauge'>): string {
  if (!reading) return '';
  const options = look as GaugeOptions;
  const style = options.style === 'ascii' ? 'ascii' : 'plain';
  return renderGauge(reading as Reading, { ...options, style, columns: COLUMNS }) + (offer ? OFFER : '');
}

async function tui(api: TerminalApi): Promise<void> {
  const lines = new Map<string, string>();
  let redraw = () => {};
  api.event.on('tui.command.execute', ({ properties: { command } }) => {
    if (!command.startsWith(GAUGE_COMMAND)) return;
    const [session, gauge] = JSON.parse(command.slice(GAUGE_COMMAND.length));
    lines.set(session, lineOf(gauge));
    redraw();
  });
  api.slots.register({
    slots: {
      session_prompt_right(_, props) {
        const text = createElement('text');
        setProp(text, 'fg', api.theme.current.textMuted);
        redraw = () => void (text.isDestroyed || setProp(text, 'content', lines.get(props.session_id) ?? ''));
        redraw();
        return text;
      },
    },
  });
}

export default { id: 'carryon', tui };
