import type { Env } from '@carryon/core';
import type { GaugeSettings } from '../../config/settings/gauge.ts';

/** The settings that a renderer takes. It has defaults of its own for those that are absent. */
export function gaugeLook({ style = 'color', width, symbols, thresholds }: Partial<GaugeSettings>, env: Env) {
  return { style: style === 'color' && env.NO_COLOR ? 'plain' : style, width, symbols, thresholds };
}
