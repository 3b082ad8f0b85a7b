import type { ContextReport } from '@carryon/core';
import { calibrate, contextUse, health } from '@carryon/gauge';
import { recentEvents } from '../../archive/sessions.ts';
import type { Services } from '../../services/services.ts';
import { Meter } from './meter.ts';

/** Works out a session's burn rate and health from its latest events, and learns what they show of its model. */
export async function observe(services: Services, sessionId: string, report: ContextReport = {}): Promise<void> {
  const meter = new Meter(services.shields.home);
  const events = await recentEvents(services, sessionId);
  if (events.length === 0) return;
  const model = report.model ?? contextUse(events).model ?? '';
  const calibration = calibrate(events, meter.get('model', model));
  meter.set(
    'model',
    model,
    report.threshold ? { ...calibration, threshold: report.threshold, survived: undefined } : calibration,
  );
  const { score, state } = health(events);
  meter.set('observed', sessionId, {
    ...contextUse(events, calibration),
    health: { score, state },
    report: { ...report, tokens: undefined },
  });
}
