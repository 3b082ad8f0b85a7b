import * as z from 'zod';
import { framed } from '../results.ts';
import { textsIn } from '../tools.ts';

/** The fields of a hook's input that carryon reads. */
export const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string().min(1),
  /** Empty for a session that is not saved. */
  transcript_path: z.string().default(''),
  cwd: z.string(),
  source: z.string().optional(),
  reason: z.string().optional(),
  trigger: z.string().optional(),
  prompt: z.string().default(''),
  llm_request: z.object({ messages: z.array(z.object({ role: z.string(), content: z.string() })) }).optional(),
  tool_name: z.string().default(''),
  tool_input: z.record(z.string(), z.unknown()).default({}),
  tool_response: z
    .object({
      llmContent: z.unknown().optional(),
      error: z.object({ message: z.string(), type: z.string().optional() }).nullish(),
    })
    .optional(),
  mcp_context: z.object({ server_name: z.string() }).optional(),
});
export type Payload = z.infer<typeof Payload>;

/** The text of a result. Of an error the model gets the message, and from some tools their other text as well. */
export function resultOf({ tool_name: tool, tool_response: response }: Payload) {
  const text = textsIn(response?.llmContent).join('\n');
  const message = response?.error?.message ?? '';
  return framed(tool, text.includes(message) ? text : `${text}\n${message}`.trimStart());
}
