import { effectOf } from '@carryon/core/client';
import type { Conversation } from './conversation.ts';
import { imageBlock } from './images.ts';

/** Offers the engine's tools, under names that none of omp's has. It fails open: with no engine there are none. */
export async function offerTools(conversation: Conversation): Promise<void> {
  const { api, dispatch } = conversation;
  for (const tool of effectOf(await dispatch({ type: 'list-tools' }), 'tools')?.tools ?? []) {
    api.registerTool({
      name: `carryon_${tool.name}`,
      label: `carryon ${tool.name}`,
      description: tool.description,
      parameters: tool.inputSchema,
      loadMode: tool.deferred ? 'discoverable' : 'essential',
      approval: tool.readOnly === false ? 'write' : 'read',
      async execute(_, input) {
        const effects = await dispatch({ type: 'run-tool', session: conversation.session, name: tool.name, input });
        const { text = "carryon's archive is not available.", isError } = effectOf(effects, 'answer') ?? {
          isError: true,
        };
        const image = effectOf(effects, 'image');
        return { content: [{ type: 'text', text }, ...(image ? [imageBlock(image)] : [])], isError };
      },
    });
  }
}
