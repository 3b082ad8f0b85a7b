import { BUDGETS } from '@carryon/core';
import * as z from 'zod';
import { AutopilotSettings } from './settings/autopilot.ts';
import { GaugeSettings } from './settings/gauge.ts';
import { GuardSettings } from './settings/guard.ts';
import { ImageSettings } from './settings/images.ts';
import { AutonoteSettings, KnowledgeSettings } from './settings/knowledge.ts';
import { MemorySettings } from './settings/memory.ts';
import { ModelSettings } from './settings/model.ts';

/** Claude Code replaces longer text from a command hook with a short preview. */
const MOST_INJECTED = 10_000;
/** For the note on placeholders, which may be added to any answer. */
const NOTE_BYTES = 400;

/** How many bytes of history one answer can hold, if its adapter can inject at `most` so many. */
export const injectionRoom = (most = MOST_INJECTED) => Math.min(most, MOST_INJECTED) - NOTE_BYTES;

const bytes = ({ least, usual }: { least: number; usual: number }) =>
  z.int().min(least).max(MOST_INJECTED).default(usual);

export const Config = z
  .strictObject({
    $schema: z.string().optional(),
    version: z
      .literal(1, 'This carryon reads only version 1, so upgrade it')
      .optional()
      .describe("The file's format; 1 if absent"),
    baton: z
      .strictObject({
        bytes: bytes(BUDGETS.whole).describe('The largest size of a whole baton, in bytes'),
        briefBytes: bytes(BUDGETS.brief).describe(
          'The largest size of the short summary that a new start or /clear gets, in bytes',
        ),
      })
      .prefault({}),
    memory: MemorySettings.prefault({}),
    knowledge: KnowledgeSettings,
    autonote: AutonoteSettings,
    model: ModelSettings,
    gauge: GaugeSettings,
    autopilot: AutopilotSettings,
    guard: GuardSettings,
    images: ImageSettings,
    shield: z
      .strictObject({
        enabled: z
          .boolean()
          .default(true)
          .describe('Mask what goes to the model. What carryon stores is masked either way.'),
        prompts: z
          .enum(['mask', 'block'])
          .default('mask')
          .describe('Whether a prompt that holds a secret is sent masked, or not sent at all'),
        disabledRules: z.array(z.string()).default([]).describe('Ids of rules to turn off'),
        inlineAllow: z
          .boolean()
          .default(false)
          .describe('Honour `carryon:allow` comments in every project, not only in trusted ones'),
      })
      .prefault({}),
    notices: z
      .strictObject({
        enabled: z
          .boolean()
          .default(true)
          .describe(
            'Show a line in the session when work is carried over, and when secrets are first masked. Warnings are shown either way.',
          ),
      })
      .prefault({}),
    harnesses: z
      .array(z.string())
      .default([])
      .describe("Paths of modules that add further agents, absolute or from this file's folder"),
    readers: z
      .array(z.string())
      .default([])
      .describe("Paths of modules that read other agents' transcripts, absolute or from this file's folder"),
    handoff: z
      .strictObject({
        automatic: z
          .boolean()
          .default(true)
          .describe('Carry work over after compaction, /clear or a crash, and not only after you ask for a handoff'),
        retentionHours: z
          .number()
          .positive()
          .default(72)
          .describe('For how many hours after a session has ended its work is carried over unasked'),
        patchBytes: z
          .int()
          .min(0)
          .max(15_000_000)
          .default(5_000_000)
          .describe('The largest total size, in bytes, of the uncommitted files that a handoff saves'),
        share: z
          .boolean()
          .default(false)
          .describe('Save every handoff that is asked for in the repository, as --share does'),
      })
      .prefault({}),
  })
  .describe("carryon's settings");
export type Config = z.infer<typeof Config>;
