import type { Effect, HostEventOf } from '@carryon/core';
import { renderGauge } from '@carryon/gauge';
import { gaugeLook } from '../features/gauge/look.ts';
import { Meter } from '../features/gauge/meter.ts';
import type { Services } from '../services/services.ts';
import { describeStatus } from './describe.ts';
import { gatherStatus } from './status.ts';

/** `/carryon:status`. */
export async function statusCommand(services: Services, event: HostEventOf<'command'>): Promise<Effect[]> {
  const { session, context } = event;
  const reading = new Meter(services.shields.home).read(session.id, context);
  const gauge = reading ? `${renderGauge(reading, gaugeLook(services.config.gauge, { NO_COLOR: '1' }))}\n` : '';
  const status = await gatherStatus(services, await services.places.of(session.cwd));
  return [{ type: 'reply', text: gauge + describeStatus(status) }];
}
