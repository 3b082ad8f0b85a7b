import * as z from 'zod';
import type { Feature, Tool } from '../features/feature.ts';
import { FEATURES } from './features.ts';

let tools: Promise<{ feature: Feature; tool: Tool }[]> | undefined;

/** Every tool of the agent's, with the feature that it belongs to. */
export function allTools() {
  tools ??= Promise.all(
    FEATURES.map(async (feature) => ((await feature.tools?.()) ?? []).map((tool) => ({ feature, tool }))),
  ).then((lists) => lists.flat());
  return tools;
}

/** For a harness that registers tools itself, and can carry out these `effects`. */
export async function toolSpecs(effects: readonly string[] = []) {
  return (await allTools())
    .filter(({ tool }) => !('needs' in tool) || effects.includes(tool.needs))
    .map(({ tool: { name, description, readOnly, deferred, input } }) => {
      // Every request would carry the address of the schema's dialect, for each tool.
      const { $schema, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
      return { name, description, readOnly, deferred, inputSchema };
    });
}
