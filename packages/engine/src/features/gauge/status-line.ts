import type { ContextReport, Env } from '@carryon/core';
import { type Reading, renderGauge } from '@carryon/gauge';
import { parse } from 'jsonc-parser';
import type { GaugeSettings } from '../../config/settings/gauge.ts';
import { readSmallFile } from '../../system/files.ts';
import type { Home } from '../../system/home.ts';
import { gaugeLook } from './look.ts';
import { Meter } from './meter.ts';

/**
 * Takes in the figures that a harness gives its status line, and draws the gauge. That happens after every message, so
 * it opens no store, and checks only the gauge's own settings.
 */
export async function drawStatusLine(
  home: Home,
  env: Env,
  sessionId: string,
  report: ContextReport,
): Promise<{ reading: Reading; text: string } | undefined> {
  const meter = new Meter(home);
  meter.set('status-line', sessionId, report);
  const reading = meter.read(sessionId);
  if (!reading) return undefined;
  const settings = await settingsIn(home.configFile);
  const columns = Number(env.COLUMNS) || undefined;
  return { reading, text: renderGauge(reading, { ...gaugeLook(settings, env), columns }) };
}

/** Most users have none, and are spared the loading of zod. Broken ones count as none. */
async function settingsIn(configFile: string): Promise<Partial<GaugeSettings>> {
  const { gauge } = Object(parse(readSmallFile(configFile) ?? ''));
  return (gauge && (await import('../../config/settings/gauge.ts')).GaugeSettings.safeParse(gauge).data) || {};
}
