import { fileURLToPath } from 'node:url';
import { adapterConformance, readerConformance } from '@carryon/testkit/adapter';
import { claudeReader, HOOKS, MOD } from '../src/node/index.ts';
import recordings from './recordings/payloads.json' with { type: 'json' };
import { attachHooks, attachMod } from './stand-ins.ts';

adapterConformance({ declaration: MOD, recordings, attach: attachMod });
adapterConformance({ declaration: HOOKS, recordings, attach: attachHooks });

readerConformance({
  reader: claudeReader({}),
  transcript: fileURLToPath(new URL('./recordings/session.jsonl', import.meta.url)),
  prompts: ['Add tax to the cart total.'],
  edited: ['/home/dev/shop/cart.ts'],
});
