import type { Proxying } from '@carryon/core';
import { actionOf } from '../tools.ts';
import { generateContent } from './generate-content.ts';
import { launch } from './launch.ts';

/**
 * The hooks are not told of the proxy, and go on refusing prompts and masking results. What they left raw would be in the
 * session's log, of which the next plain `gemini` sends a part to be summed up, with no hook.
 */
export const proxying: Proxying = {
  format: generateContent,
  launch,
  sessionOf: () => undefined,
  actionOf: ({ tool, input }) => actionOf(tool, input, undefined),
};
