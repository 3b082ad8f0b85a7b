import {
  type Baton,
  type BatonForm,
  byteLength,
  type Handoff,
  type Occasion,
  type Place,
  renderBaton,
} from '@carryon/core';
import type { Services } from '../services.ts';

const BRIEF_OCCASIONS: readonly Occasion[] = ['clear', 'start', 'resume'];

/** After a plain /clear or at a new start the person may have changed topic, so a few lines must do. */
const formFor = (occasion: Occasion): BatonForm => (BRIEF_OCCASIONS.includes(occasion) ? 'brief' : 'whole');

/** A baton's text within the user's budget, masked again on its way out in case the shield has learned more. */
export async function batonText({ archive, config }: Services, handoff: Handoff, place: Place, occasion: Occasion) {
  const form = formFor(occasion);
  const budget = form === 'brief' ? config.baton.briefBytes : config.baton.bytes;
  return renderBaton(await archive.masked(handoff, place), { form, budget, occasion });
}

export interface Delivery {
  handoff: Handoff;
  to: string;
  place: Place;
  occasion: Occasion;
  /** How many receipts the handoff had when it was chosen. If it has gained one since, another session took it. */
  receipts?: number;
}

/** Makes a baton and leaves its receipt. Undefined if there is nothing to say, or another session was quicker. */
export async function deliver(
  services: Services,
  { handoff, to, place, occasion, receipts }: Delivery,
): Promise<Baton | undefined> {
  const text = await batonText(services, handoff, place, occasion);
  if (!text) return undefined;
  const deliveredAt = services.now().toISOString();
  const baton = {
    from: handoff.sessionId,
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
