/** The shapes that pass between the AI SDK and a provider, as far as `ai` itself lets them be named. */
import type { LanguageModelMiddleware } from 'ai';

type Wrapped = Parameters<NonNullable<LanguageModelMiddleware['wrapStream']>>[0];

export type Request = Wrapped['params'];
export type Message = Request['prompt'][number];
export type Part = Exclude<Message['content'], string>[number];
export type PartOf<Type extends Part['type']> = Extract<Part, { type: Type }>;
export type ToolOutput = PartOf<'tool-result'>['output'];
export type Content = Awaited<ReturnType<Wrapped['doGenerate']>>['content'][number];
export type StreamPart =
  Awaited<ReturnType<Wrapped['doStream']>>['stream'] extends ReadableStream<infer Each> ? Each : never;

/** A call as the model made it, with its placeholders. */
export interface Call {
  id: string;
  tool: string;
  input: unknown;
}
