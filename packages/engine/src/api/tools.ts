import type * as z from 'zod';
import { allTools, toolSpecs } from '../pipeline/tool-list.ts';
import { runTool } from '../pipeline/tools.ts';
import type { Context } from './context.ts';

export interface ToolDefinition {
  name: string;
  description: string;
  readOnly: boolean;
  input: z.ZodType;
  /** The same as a JSON Schema. */
  inputSchema: Record<string, unknown>;
}

export class ToolsApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  async list(): Promise<ToolDefinition[]> {
    const specs = await toolSpecs();
    return (await allTools()).flatMap(({ tool: { name, description, readOnly = false, input } }) => {
      const spec = specs.find((each) => each.name === name);
      return spec ? { name, description, readOnly, input, inputSchema: spec.inputSchema } : [];
    });
  }

  /**
   * Runs one for the session `sessionId`, which sees only this project unless `all`. The answer is labelled as history
   * and leaves a receipt. A mistake in the call comes back as an answer that says how to mend it.
   */
  async run(
    name: string,
    input: unknown,
    { sessionId, all }: { sessionId?: string; all?: boolean } = {},
  ): Promise<{ text: string; isError?: boolean }> {
    const services = await this.context.services();
    const { text, isError } = await runTool(services, name, input, { cwd: this.context.cwd, sessionId, all });
    await this.prepare();
    return { text, isError };
  }

  /** Opens the store, and starts to embed what is new, so that searches by meaning find it. `run` does so too. */
  async prepare(): Promise<void> {
    const services = await this.context.services();
    if (services.embedder) await services.jobs.request('embedding', await this.context.placeIn(services));
  }
}
