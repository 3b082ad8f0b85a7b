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
      .describe('Show the gauge and take its steps. Autonomous work takes them either way.'),
    show: z.boolean().default(true).describe('Draw the line above the prompt, where the harness allows'),
    style: z.enum(['color', 'plain', 'ascii']).default('color').describe('With NO_COLOR set, color counts as plain'),
    width: z.int().min(0).max(100).default(10).describe("The bar's cells"),
    symbols: z
      .strictObject({
        free: symbol.describe('For a cell that is free'),
        used: symbol.describe('For a cell that is used'),
      })
      .prefault({}),
    thresholds: z
      .strictObject({
        checkpoint: percent(DEFAULT_THRESHOLDS.checkpoint, 'When to save a handoff silently'),
        suggestClear: percent(DEFAULT_THRESHOLDS.suggestClear, 'When to suggest clearing before new work'),
        handoff: percent(DEFAULT_THRESHOLDS.handoff, 'When to ask the agent for its handoff, and offer a relay'),
        urgent: percent(DEFAULT_THRESHOLDS.urgent, 'When to do so urgently'),
      })
      .prefault({}),
    autonomous: z.boolean().default(false).describe('Hand off and relay with no keystroke'),
    maxRelays: z
      .int()
      .min(1)
      .default(50)
      .describe('The most autonomous relays in a row with nothing typed between them'),
  })
  .prefault({});
export type GaugeSettings = z.infer<typeof GaugeSettings>;
