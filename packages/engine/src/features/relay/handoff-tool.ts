import { Notes } from '@carryon/core';
import * as z from 'zod';
import type { StoredTool } from '../feature.ts';

const HandoffInput = z.object({
  ...Notes.shape,
  files: z.array(z.string()).optional().describe('Changed files of this work that you did not write'),
});
export type HandoffInput = z.infer<typeof HandoffInput>;

export const handoffTool: StoredTool<HandoffInput> = {
  name: 'write_handoff',
  description: "Hand this session's work to the next one. Each field replaces the earlier notes of its kind.",
  input: HandoffInput,
  readOnly: false,
  deferred: true,
  stored: async (input, call) => (await import('./hand-off.ts')).handOffAsAgent(input, call),
};
