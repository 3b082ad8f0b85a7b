import {
  type ActivePlan,
  type Baton,
  type BatonForm,
  byteLength,
  type Handoff,
  type Occasion,
  type Place,
  renderBaton,
} from '@carryon/core';
import { FILES_DESCRIBED } from '@carryon/core/internal';
import { hasKnowledge } from '../library/folders.ts';
import { loadLibrary } from '../library/load.ts';
import type { Host } from '../services/events.ts';
import type { Services } from '../services/services.ts';
import { isAlive } from '../system/processes.ts';
import { checkHandoff } from './check.ts';

const BRIEF_OCCASIONS: readonly Occasion[] = ['clear', 'start', 'resume'];

/** After a plain /clear or at a new start the person may have changed topic, so a few lines must do. */
export const formFor = (occasion: Occasion): BatonForm => (BRIEF_OCCASIONS.includes(occasion) ? 'brief' : 'whole');

/** A baton's text within the user's budget, masked again on its way out in case the shield has learned more. */
export async function batonText(services: Services, handoff: Handoff, place: Place, occasion: Occasion) {
  const { archive, config, howToFetch } = services;
  const form = formFor(occasion);
  const budget = form === 'brief' ? config.baton.briefBytes : config.baton.bytes;
  // A compaction's handoff was written a moment ago, so nothing has changed since.
  const options = { files: FILES_DESCRIBED, drift: occasion !== 'compaction' };
  const source = form === 'whole' ? await checkHandoff(services, handoff, place, options) : handoff;
  const activePlan = await planForBaton(services, place);
  return renderBaton(await archive.masked({ ...source, activePlan }, place), { form, budget, occasion, howToFetch });
}

/** It fails open, and leaves it to the knowledge index to say why. */
async function planForBaton(services: Services, place: Place): Promise<ActivePlan | undefined> {
  if (!hasKnowledge(services.shields.home, place)) return undefined;
  return (await loadLibrary()).activePlan(services, place).catch(() => undefined);
}

export interface Delivery {
  handoff: Handoff;
  to: string;
  place: Place;
  occasion: Occasion;
  /** How many receipts the handoff had when it was chosen. If it has gained one since, another session took it. */
  receipts?: number;
}

/** Whether a baton would reach a session of this host. One whose process could never be seen is given the benefit. */
export function canReceive({ canInject = true, process }: Host): boolean {
  return canInject && (process.started === '' || isAlive(process));
}

/** Makes a baton and leaves its receipt. Undefined if there is nothing to say, or another session was quicker. */
export async function deliver(services: Services, { handoff, ...delivery }: Delivery): Promise<Baton | undefined> {
  const text = await batonText(services, handoff, delivery.place, delivery.occasion);
  return text ? leaveReceipt(services, handoff.sessionId, text, delivery) : undefined;
}

export async function leaveReceipt(
  services: Services,
  from: string,
  text: string,
  { to, place, occasion, receipts }: Omit<Delivery, 'handoff'>,
): Promise<Baton | undefined> {
  // If the clock has gone back, a receipt from before the session ran would leave its handoff to be given again.
  const ranAt = (await services.archive.store.run(from))?.startedAt;
  const deliveredAt = new Date(Math.max(services.now().getTime(), ranAt ? Date.parse(ranAt) : 0)).toISOString();
  const baton = {
    from,
    to,
    form: formFor(occasion),
    occasion,
    deliveredAt,
    bytes: byteLength(text),
    text,
  };
  return (await services.archive.addReceipt(baton, place, receipts)) ? baton : undefined;
}

/** How a successor comes to get this handoff, if it is more than the usual brief. */
export function specialOccasion(handoff: Handoff): Occasion | undefined {
  if (handoff.reason === 'crash') return 'crash';
  return handoff.requestedAt ? 'handoff' : undefined;
}
