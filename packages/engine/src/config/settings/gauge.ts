import { DEFAULT_THRESHOLDS } from '@carryon/gauge';
import * as z from 'zod';

const percent = (usual: number, what: string) =>
  z.int().min(-1).max(100).default(usual).describe(`${what}, in percent left; -1 for never`);
const symbol = z
  .string()
  .regex(/^[^\p{C}]$/u, 'expected one visible character')
  .optional();

export const GaugeSettings = z
  .strictObject({
    enabled: z
      .boolean()
      .default(true)
      .describe('Show the gauge, and act at its thresholds. Autonomous mode and autopilot act at them either way.'),
    show: z.boolean().default(true).describe('Draw the line above the prompt, where the agent allows'),
    style: z
      .enum(['color', 'plain', 'ascii'])
      .default('color')
      .describe('How the line is drawn. With NO_COLOR set, color counts as plain.'),
    width: z.int().min(0).max(100).default(10).describe('The width of the bar, in characters'),
    symbols: z
      .strictObject({
        free: symbol.describe('The character for the free part of the bar'),
        used: symbol.describe('The character for the used part'),
      })
      .prefault({}),
    thresholds: z
      .strictObject({
        checkpoint: percent(DEFAULT_THRESHOLDS.checkpoint, 'When to save the work silently'),
        suggestClear: percent(DEFAULT_THRESHOLDS.suggestClear, 'When to suggest clearing before new work'),
        handoff: percent(
          DEFAULT_THRESHOLDS.handoff,
          'When to ask the agent to write down where the work stands, and offer you a fresh context',
        ),
        urgent: percent(DEFAULT_THRESHOLDS.urgent, 'When to do so urgently'),
      })
      .prefault({}),
    autonomous: z
      .boolean()
      .default(false)
      .describe('Save the work and go on in a fresh context, unasked, when this one runs low'),
    maxRelays: z
      .int()
      .min(1)
      .default(50)
      .describe('How many times in a row that may happen with nothing typed in between'),
  })
  .prefault({});
export type GaugeSettings = z.infer<typeof GaugeSettings>;
