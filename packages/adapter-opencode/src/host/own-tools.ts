import { effectOf, textsOf } from '@carryon/core/client';
import type { Hooks, Tool } from './api.ts';
import type { Instance } from './instance.ts';
import { attachmentOf } from './tool-calls.ts';

/** Offers the engine's tools, under names that none of opencode's has. It fails open: with no engine there are none. */
export async function ownTools(instance: Instance): Promise<Pick<Hooks, 'tool' | 'tool.definition'>> {
  const listed = await instance.engine.dispatch({ type: 'list-tools' });
  instance.untold.push(...textsOf(listed, 'notify'));
  const offered = effectOf(listed, 'tools')?.tools ?? [];
  const specs = new Map(offered.map((spec) => [`carryon_${spec.name}`, spec]));
  const tool = ({ name, description }: (typeof offered)[number]): Tool => ({
    description,
    // opencode would require every argument that is named here, so the schema is given as the tool is defined.
    args: { carryon: {} },
    async execute(input, { sessionID }) {
      const { session } = await instance.conversation(sessionID);
      const effects = await instance.dispatch({ type: 'run-tool', session, name, input });
      const answer = effectOf(effects, 'answer');
      if (!answer || answer.isError) throw new Error(answer?.text ?? "carryon's archive is not available.");
      const image = effectOf(effects, 'image');
      return { output: answer.text, attachments: image && [attachmentOf(image)] };
    },
  });
  return {
    tool: Object.fromEntries([...specs].map(([id, spec]) => [id, tool(spec)])),
    async 'tool.definition'({ toolID }, definition) {
      if (specs.has(toolID)) definition.jsonSchema = specs.get(toolID)?.inputSchema;
    },
  };
}
