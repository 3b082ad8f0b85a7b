import { type GaugeOptions, gaugeSegments, type Reading } from '@carryon/gauge';
import type { Api, Input, Next, Result } from './api.ts';
import { runCommand } from './commands.ts';
import { current } from './engine.ts';

/** The client's function for making elements. */
declare function h(element: unknown, props: object | null, ...children: unknown[]): unknown;

const COLORS = { good: 'success', warning: 'warning', critical: 'error' };
/** The client draws a mark of its own at the end of the line. */
const MARGIN = 6;
const OFFER_COLUMNS = 24;

/**
 * The one line above the prompt. While a relay is on offer it holds two buttons, which a digit typed into the empty
 * prompt presses: 9 and 0, since the lower digits answer the agent's numbered questions.
 */
export async function onRender($: Api, site: Input<'ui.render'>, next: Next<'ui.render'>): Result<'ui.render'> {
  const { reading, look, offer } = current.gauge ?? {};
  if (!reading) return next(site);
  const { Box, Button, Text } = $.ui.resolve(site);
  const isOffering = offer && !site.props.isWorking && !site.props.hasSurvey;
  const columns = site.props.bodyColumns - MARGIN - (isOffering ? OFFER_COLUMNS : 0);
  const segments = gaugeSegments(reading as Reading, { ...(look as GaugeOptions), columns });
  const line = h(
    Text,
    { wrap: 'truncate' },
    ...segments.map(({ text, tone }) => h(Text, tone ? { color: COLORS[tone] } : { dimColor: true }, text)),
  );
  if (!isOffering) return line;
  return h(
    Box,
    { gap: 2 },
    line,
    h(Button, { plain: true, hotkey: '9', label: 'Relay', onPress: () => runCommand($, 'relay', '') }),
    h(Button, { plain: true, hotkey: '0', label: 'Not now', onPress: () => runCommand($, 'quiet', '') }),
  );
}
