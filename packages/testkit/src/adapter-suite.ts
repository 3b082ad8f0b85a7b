import { describe } from 'vitest';
import { effectCases } from './adapter/effect-cases.ts';
import { eventCases } from './adapter/event-cases.ts';
import type { AdapterUnderTest } from './adapter/types.ts';

export { type ReaderUnderTest, readerConformance } from './adapter/reader-suite.ts';
export type { AdapterUnderTest, Recordings, Surroundings } from './adapter/types.ts';

/**
 * The vitest suite that every adapter must pass. It plays a harness's recorded payloads through the adapter, against
 * a scripted engine, and holds it to each effect that it declares.
 */
export function adapterConformance<Payload>(adapter: AdapterUnderTest<Payload>): void {
  const { harness, mode, effects } = adapter.declaration;
  describe(`the ${harness} adapter (${mode}) conforms to the protocol`, () => {
    describe('events', () => eventCases(adapter));
    for (const effect of effects) describe(effect, () => effectCases[effect](adapter));
  });
}
