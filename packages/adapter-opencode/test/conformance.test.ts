import { adapterConformance } from '@carryon/testkit/adapter';
import { vi } from 'vitest';
import { HEADLESS, PLUGIN } from '../src/declarations.ts';
import { attachToOpencode, recordings } from './stand-in.ts';

vi.mock('@opentui/solid', () => ({
  createElement: () => ({}),
  setProp: (element, name, value) => name === 'content' && element.show?.(value),
}));

for (const declaration of [PLUGIN, HEADLESS])
  adapterConformance({
    declaration,
    recordings,
    attach: (surroundings) => attachToOpencode(surroundings, declaration === HEADLESS),
  });
