import * as z from 'zod';

export const Effect = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('inject'), text: z.string() }).describe('Add text to what the model sees next'),
    z.object({ type: z.literal('notify'), text: z.string() }).describe('Show one line to the user, not the model'),
  ])
  .describe('What the engine decided, for the adapter to carry out');
export type Effect = z.infer<typeof Effect>;

export const Hello = z
  .object({
    protocol: z.number(),
    harness: z.string(),
    mode: z.string().describe('How the adapter is attached, for `carryon status`'),
    pid: z.number().optional().describe("The harness's process id; by default the engine's parent"),
    effects: z.array(z.string()).describe('The types of effect that the adapter can carry out'),
  })
  .describe('The first request on a connection');
export type Hello = z.infer<typeof Hello>;

export const HostSession = z.object({
  id: z.string().min(1),
  transcript: z.string().describe('Its path. The file need not exist yet.'),
  cwd: z.string(),
  attended: z.boolean().describe('Whether a person is at the prompt'),
});
export type HostSession = z.infer<typeof HostSession>;

const base = z.object({ session: HostSession });

export const HostEvent = z
  .discriminatedUnion('type', [
    base.extend({ type: z.literal('start'), source: z.enum(['new', 'clear', 'resume', 'fork', 'compaction']) }),
    base.extend({ type: z.literal('prompt'), text: z.string() }),
    base.extend({ type: z.literal('command'), name: z.string(), args: z.string() }).describe('/carryon:NAME ARGS'),
    base.extend({ type: z.literal('turn-end') }),
    base.extend({ type: z.literal('compacting') }),
    base.extend({ type: z.literal('end'), reason: z.enum(['clear', 'exit']) }),
  ])
  .describe('Something that is happening in a harness. Nothing in it is archived: the transcript is the only source.');
export type HostEvent = z.infer<typeof HostEvent>;
export type HostEventOf<Type extends HostEvent['type']> = Extract<HostEvent, { type: Type }>;

/** JSON-RPC 2.0 methods, one message a line on the engine's standard input and output. */
export interface Methods {
  hello: { params: Hello; result: { protocol: number } };
  event: { params: HostEvent; result: { effects: Effect[] } };
}
