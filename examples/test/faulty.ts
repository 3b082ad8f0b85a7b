/** Adapters and a reader that the conformance suite must fail. conformance.test.ts runs this file, and looks at how. */
import { fileURLToPath } from 'node:url';
import { adapterConformance, readerConformance } from '@carryon/testkit/adapter';
import { describe } from 'vitest';
import reader, { DECLARATION } from '../minimal-adapter/reader.js';
import { attach, recordings } from './tiny.ts';

for (const type of ['inject', 'notify', 'rewrite', 'deny']) {
  const deaf = (surroundings) => {
    const { engine } = surroundings;
    const { answer } = engine;
    engine.answer = (event) => answer(event)?.filter((effect) => effect.type !== type);
    return attach(surroundings);
  };
  describe(`drops ${type}`, () => adapterConformance({ declaration: DECLARATION, recordings, attach: deaf }));
}

describe('declares too much', () => {
  const effects = [...DECLARATION.effects, 'ask', 'reply', 'relay', 'gauge', 'tools', 'answer'];
  adapterConformance({ declaration: { ...DECLARATION, effects }, recordings, attach });
});

describe('recognises anything', () =>
  readerConformance({
    reader: { ...reader, recognises: async () => true },
    transcript: fileURLToPath(new URL('session.tiny', import.meta.url)),
    prompts: ['Add tax to the cart total.', 'Now round it.'],
    edited: ['/home/dev/shop/cart.ts'],
  }));
