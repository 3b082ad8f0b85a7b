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

/** zod gives every integer the largest one as its maximum, which tells a model nothing. */
function withoutVoidBound({ jsonSchema }: { jsonSchema: { maximum?: number } }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

/** For a harness that registers tools itself, and can carry out these `effects`. */
export async function toolSpecs(effects: readonly string[] = []) {
  return (await allTools())
    .filter(({ tool }) => !('needs' in tool) || effects.includes(tool.needs))
    .map(({ tool: { name, description, readOnly, deferred, input } }) => {
      // Every request would carry the address of the schema's dialect, for each tool.
      const { $schema, ...inputSchema } = z.toJSONSchema(input, { io: 'input', override: withoutVoidBound });
      return { name, description, readOnly, deferred, inputSchema };
    });
}
