import * as z from 'zod';

const text = z.string().optional();

/** The fields of a hook's input that carryon reads. */
export const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  /** Null for a session that is not saved. */
  transcript_path: z.string().nullish(),
  cwd: z.string(),
  /** Where a patch that was sent through the shell is applied. */
  workspace_cwd: text,
  agent_id: text,
  model: text,
  source: text,
  prompt: text,
  error: z.string().nullish(),
  tool_name: text,
  tool_use_id: text,
  tool_input: z.unknown().optional(),
  tool_response: z.unknown().optional(),
});
export type Payload = z.infer<typeof Payload>;
