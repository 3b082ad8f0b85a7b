import type { StoredTool } from '../feature.ts';
import { DEFINITIONS, type ToolInput, type ToolName } from './tool-inputs.ts';

function tool<Name extends ToolName>(name: Name, traits: Pick<StoredTool, 'deferred' | 'hasOwnWarnings'>): StoredTool {
  return {
    name,
    ...DEFINITIONS[name],
    ...traits,
    readOnly: true,
    stored: async (input: ToolInput<Name>, call) => (await import('./tools.ts')).ANSWERS[name](input, call),
  };
}

export const TOOLS = [
  tool('search', { deferred: false, hasOwnWarnings: true }),
  tool('show', { deferred: false }),
  tool('ask', { deferred: false }),
  tool('timeline', { deferred: true }),
  tool('handoff', { deferred: true }),
  tool('digest', { deferred: true }),
];
