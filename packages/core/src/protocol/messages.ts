import * as z from 'zod';
import { Action, Outcome } from '../models/event.ts';

const Secret = z.object({
  placeholder: z.string(),
  value: z.string(),
  ruleId: z.string(),
  name: z.string().optional(),
  readings: z.array(z.string()).readonly().optional(),
});

const Size = z.object({ width: z.number(), height: z.number() });

export const Effect = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('inject'), text: z.string() }).describe('Add text to what the model sees next'),
    z
      .object({
        type: z.literal('notify'),
        text: z.string(),
        routine: z.boolean().optional().describe('Nothing is wrong, so show it quietly'),
      })
      .describe('Show one line to the user, not the model'),
    z
      .object({ type: z.literal('rewrite'), value: z.unknown() })
      .describe("Use this in place of the event's value or input"),
    z
      .object({ type: z.literal('reply'), text: z.string() })
      .describe('Answer the command with this, and call no model'),
    z
      .object({ type: z.literal('relay'), prompt: z.string() })
      .describe('Once no turn is running, clear the context and start one with this prompt'),
    z.object({ type: z.literal('continue'), prompt: z.string() }).describe('Start another turn with this prompt'),
    z
      .object({ type: z.literal('wait'), ms: z.number() })
      .describe('After this long, unless a turn has begun, send `turn-end` again with the outcome `waited`'),
    Size.extend({ type: z.literal('image'), mediaType: z.string(), base64: z.string() }).describe(
      "Use this in place of the result's image, or add it to the `answer`",
    ),
    z
      .object({ type: z.literal('gauge'), reading: z.unknown().optional(), look: z.unknown(), offer: z.boolean() })
      .describe(
        'Draw this with `@carryon/gauge`, or nothing if there is no reading. With `offer`, add keys for the commands `relay` and `quiet`.',
      ),
    z.object({ type: z.literal('deny'), reason: z.string() }).describe('Refuse the prompt, mention or call'),
    z
      .object({ type: z.literal('ask'), reason: z.string(), granted: z.boolean().optional() })
      .describe(
        'Have the user agree to the call, with no way to save it as a rule. If `granted`, only where the harness would ask anyway.',
      ),
    z
      .object({
        type: z.literal('standby'),
        policy: z.unknown(),
        secrets: z.array(Secret),
        unattended: z.boolean().optional().describe('Nobody is watching: with no engine to guard them, refuse calls'),
      })
      .describe('Keep this for screening in-process, with `@carryon/shield/screen`, should the engine go down'),
    z
      .object({
        type: z.literal('tools'),
        tools: z.array(
          z.object({
            name: z.string(),
            description: z.string(),
            inputSchema: z.unknown(),
            deferred: z.boolean().optional().describe('Keep it out of requests until the model looks for it'),
            readOnly: z.boolean().optional().describe("If false it writes, though only among carryon's own files"),
          }),
        ),
      })
      .describe('Offer these to the model, and send its calls as `run-tool`'),
    z
      .object({ type: z.literal('answer'), text: z.string(), isError: z.boolean().optional() })
      .describe("The result of one of the engine's tools"),
  ])
  .describe('What the engine decided, for the adapter to carry out');
export type Effect = z.infer<typeof Effect>;

export const Hello = z
  .object({
    protocol: z.number(),
    harness: z.string(),
    mode: z.string().describe('How the adapter is attached, for `carryon status`'),
    pid: z.number().optional().describe("The harness's process id; by default the engine's parent"),
    cwd: z.string().describe("The project's folder, which decides whose placeholders resolve, wherever the agent goes"),
    session: z
      .string()
      .optional()
      .describe(
        "The session's id: beside `pid` if that process serves many terminals, or in its place if there is none",
      ),
    effects: z.array(z.string()).describe('The types of effect that the adapter can carry out'),
    effectsAt: z
      .record(z.string(), z.array(z.string()))
      .optional()
      .describe(
        'By type of event, the only ones of those that its answer can carry. An event not named can carry all.',
      ),
    heedsGrants: z
      .boolean()
      .optional()
      .describe('It cannot `ask`, and yet can safely run a command with a secret that the user has granted to it'),
    showsRoutine: z
      .boolean()
      .optional()
      .describe('It also wants the `routine` notices: that work was carried over, and that secrets were masked'),
    proxy: z
      .string()
      .optional()
      .describe(
        'The address of the masking proxy that `carryon run` has put it behind. Prompts and results are left to that.',
      ),
    howToFetch: z
      .string()
      .optional()
      .describe(
        "For a model that cannot run carryon's commands: how it fetches the whole of what has the id ID, or empty if it cannot. It is then told of no command.",
      ),
    mostInjectedBytes: z
      .int()
      .min(2000)
      .optional()
      .describe('The most text that one answer can add for the model, if that is less than 10,000 bytes'),
  })
  .describe('The first request on a connection');
export type Hello = z.infer<typeof Hello>;

const EffectTypes = z.array(z.literal(Effect.options.map(({ shape }) => shape.type.value)));

export const Declaration = Hello.pick({
  harness: true,
  mode: true,
  heedsGrants: true,
  showsRoutine: true,
  mostInjectedBytes: true,
})
  .extend({
    effects: EffectTypes,
    effectsAt: z.record(z.string(), EffectTypes).optional().describe('As in `hello`'),
    hasMcpTools: z.boolean().optional().describe('Its installer gives the agent its tools through `carryon mcp`'),
    unmasked: z
      .array(z.string())
      .optional()
      .describe('The paths to the model that it cannot mask, in a few words each'),
  })
  .describe('What one way of attaching to a harness can do, for `hello`, `carryon status` and the conformance suite');
export type Declaration = z.infer<typeof Declaration>;

export const HostSession = z.object({
  id: z.string().min(1),
  transcript: z.string().describe('Its path. The file need not exist yet.'),
  cwd: z.string(),
  attended: z.boolean().describe('Whether a person is at the prompt'),
});
export type HostSession = z.infer<typeof HostSession>;

export const ContextReport = z
  .object({
    tokens: z.number().optional().describe("The main context's size at the last response"),
    threshold: z.number().optional().describe('The size at which the harness says that it will compact'),
    likelyThreshold: z.number().optional().describe('Where it usually does, if it does not say'),
    window: z.number().optional(),
    model: z.string().optional(),
  })
  .describe('Whatever the adapter can tell of the context');
export type ContextReport = z.infer<typeof ContextReport>;

const base = z.object({ session: HostSession, context: ContextReport.optional() });

const toolUse = base.extend({
  tool: z.string(),
  input: z.unknown().describe('As the model gave it'),
  action: Action.optional(),
  agent: z.string().optional().describe('The subagent that makes the call'),
  call: z.string().optional().describe("The harness's id for the call"),
});

export const HostEvent = z
  .discriminatedUnion('type', [
    base.extend({
      type: z.literal('start'),
      source: z.enum(['new', 'clear', 'resume', 'fork', 'compaction']),
      alone: z
        .boolean()
        .optional()
        .describe(
          "For a harness that tells of a session's end late: whether the user has left all others of this process here",
        ),
    }),
    base.extend({
      type: z.literal('prompt'),
      text: z.string(),
      typed: z.boolean().optional().describe('A person typed it. Only for adapters that send no `typing`.'),
      afterError: z
        .string()
        .optional()
        .describe('Why the turn before failed. Only for adapters that could tell the user nothing then.'),
    }),
    base.extend({ type: z.literal('command'), name: z.string(), args: z.string() }).describe('/carryon:NAME ARGS'),
    toolUse.extend({
      type: z.literal('tool-call'),
      starts: z
        .object({
          agents: z.array(z.object({ name: z.string(), readOnly: z.boolean(), isolated: z.boolean() })),
          howToIsolate: z.string(),
        })
        .optional()
        .describe('The subagents that it starts'),
    }),
    toolUse.extend({
      type: z.literal('tool-result'),
      outcome: Outcome,
      value: z.unknown().describe("In the harness's own shape; for a failure, its text"),
      final: z.boolean().optional().describe('The harness sends it to the model whatever the answer'),
      background: z.array(z.string()).optional().describe('Ids of the subagents that it has left running'),
      image: Size.partial().optional().describe('It is an image: the size at which that would be sent, if not its own'),
    }),
    base
      .extend({ type: z.literal('question'), text: z.string() })
      .describe('The harness is about to wait for a person: for a permission, or an answer. `deny` prevents that.'),
    base.extend({ type: z.literal('agent-end'), id: z.string() }).describe('A subagent has ended'),
    z
      .object({
        type: z.literal('content'),
        source: z.string(),
        value: z.unknown(),
        from: toolUse
          .pick({ tool: true, input: true, action: true })
          .optional()
          .describe('The call that gave it, if no hook saw that. It may have read a secret file.'),
      })
      .describe('Any other JSON value on its way to the model'),
    z
      .object({ type: z.literal('typing'), text: z.string() })
      .describe('A line that a person typed, while it can still be rewritten'),
    z.object({ type: z.literal('mention'), path: z.string() }).describe('A file is about to be attached to a prompt'),
    z
      .object({ type: z.literal('masked'), secrets: z.array(Secret) })
      .describe('What the adapter masked by itself while the engine was down'),
    z.object({ type: z.literal('list-tools') }).describe('The harness can offer tools of ours to the model'),
    base.extend({ type: z.literal('run-tool'), name: z.string(), input: z.unknown() }),
    base.extend({
      type: z.literal('turn-end'),
      outcome: z
        .enum(['failed', 'refused', 'interrupted', 'waited'])
        .optional()
        .describe('Absent if the agent ended it'),
      error: z.string().optional(),
      background: z.array(z.string()).optional().describe('Ids of running subagents, whose end will start a turn'),
    }),
    base
      .extend({ type: z.literal('request-failed'), error: z.string() })
      .describe('A request to the model failed, and may be tried again. Only for adapters that see no turn fail.'),
    base.extend({
      type: z.literal('compacting'),
      instructions: z.string().optional().describe('What the user asked it to keep'),
    }),
    base.extend({ type: z.literal('end'), reason: z.enum(['clear', 'exit']) }),
  ])
  .describe('Something that is happening in a harness. Nothing in it is archived: the transcript is the only source.');
export type HostEvent = z.infer<typeof HostEvent>;
/** The events that belong to one session. The others concern only the shield. */
export type SessionEvent = Extract<HostEvent, { session: HostSession }>;
export type HostEventOf<Type extends HostEvent['type']> = Extract<HostEvent, { type: Type }>;

/** JSON-RPC 2.0 methods, one message a line on the engine's standard input and output. */
export interface Methods {
  hello: { params: Hello; result: { protocol: number } };
  event: { params: HostEvent; result: { effects: Effect[] } };
}
