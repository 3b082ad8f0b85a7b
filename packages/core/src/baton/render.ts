import { CarryonError } from '../error.ts';
import type { BatonForm, Occasion } from '../models/baton.ts';
import { byteLength } from '../text.ts';
import { renderBrief } from './brief.ts';
import { BUDGETS } from './budgets.ts';
import { asInjection } from './markup.ts';
import type { BatonSource } from './parts.ts';
import { renderWhole } from './whole.ts';
import type { HowToFetch } from './wording.ts';

export interface BatonOptions {
  /** `whole` by default. */
  form?: BatonForm;
  /** The most UTF-8 bytes to return: 8,000 for a whole baton and 1,000 for a brief by default. `Infinity` cuts nothing. */
  budget?: number;
  /** Why it is delivered, which its first line tells the model. */
  occasion?: Occasion;
  /**
   * Your own words for how your model gets the whole of something that was cut, or `() => ''` if it cannot. With this
   * the baton names none of carryon's commands.
   */
  howToFetch?: HowToFetch;
}

/** The text to give a successor, or an empty string when there is nothing to carry on from. */
export function renderBaton(source: BatonSource, options: BatonOptions = {}): string {
  const { form = 'whole', budget = BUDGETS[form].usual, occasion = 'request', howToFetch } = options;
  const { least } = BUDGETS[form];
  if (!(budget >= least)) {
    throw new CarryonError('budget-too-small', `A baton does not fit in ${budget} bytes.`, `Allow ${least} or more.`);
  }
  if (!hasWork(source)) return '';
  const room = budget - byteLength(asInjection(''));
  return asInjection(
    form === 'brief' ? renderBrief(source, room, howToFetch) : renderWhole(source, occasion, room, howToFetch),
  );
}

/** Whether a baton would have anything to say. */
export function hasWork({ state, notes }: BatonSource): boolean {
  return state.promptCount > 0 || notes !== undefined || state.files.some(({ edits }) => edits > 0);
}
