import { type Feature, withReceipts } from '../feature.ts';
import { Images, imageTool } from './images.ts';

/** Shows the agent smaller copies of large images, and the detail when it asks. */
export const images: Feature<Images> = {
  title: 'Shrinking images',
  fails: 'open',
  attach: (connection) => new Images(connection),
  async decide(state, { event, shield, effects }) {
    if (event.type !== 'tool-result') return;
    effects.push(...withReceipts(state.connection, event, await state.shrink(event, shield.setup.config.images)));
  },
  tools: async () => [imageTool],
};
