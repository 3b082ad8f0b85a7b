import { fileURLToPath } from 'node:url';
import { adapterConformance, readerConformance } from '@carryon/testkit/adapter';
import { EXTENSION, HEADLESS, ompReader } from '../src/node/index.ts';
import recordings from './recordings/payloads.json' with { type: 'json' };
import { attachToOmp } from './stand-in.ts';

adapterConformance({ declaration: EXTENSION, recordings, attach: (surroundings) => attachToOmp(surroundings, 'tui') });
adapterConformance({ declaration: HEADLESS, recordings, attach: (surroundings) => attachToOmp(surroundings, 'print') });

readerConformance({
  reader: ompReader({}),
  transcript: fileURLToPath(new URL('./recordings/session.jsonl', import.meta.url)),
  prompts: ['Add tax to the cart total.'],
  edited: ['/home/dev/shop/cart.ts'],
});
