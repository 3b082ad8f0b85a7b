import type { ContextReport, Env } from '@carryon/core';
import { type Reading, renderGauge } from '@carryon/gauge';
import { parse } from 'jsonc-parser';
import { GaugeSettings, gaugeLook } from '../../config/settings/gauge.ts';
import { readSmallFile } from '../../system/files.ts';
import type { Home } from '../../system/home.ts';
import { Meter } from './meter.ts';

/**
 * Takes in the figures that a harness gives its status line, and draws the gauge. That happens after every message, so
 * it opens no store, and checks only the gauge's own settings.
 */
export function drawStatusLine(
  home: Home,
  env: Env,
  sessionId: string,
  report: ContextReport,
): { reading: Reading; text: string } | undefined {
  const meter = new Meter(home);
  meter.set('status-line', sessionId, report);
  const reading = meter.read(sessionId);
  if (!reading) return undefined;
  const { gauge } = Object(parse(readSmallFile(home.configFile) ?? ''));
  const settings = GaugeSettings.safeParse(gauge).data ?? GaugeSettings.parse({});
  const columns = Number(env.COLUMNS) || undefined;
  return { reading, text: renderGauge(reading, { ...gaugeLook(settings, env), columns }) };
}
