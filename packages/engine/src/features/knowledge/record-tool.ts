import type { StoredTool } from '../feature.ts';
import { RecordInput } from './record-input.ts';

export const recordTool: StoredTool<RecordInput> = {
  name: 'record',
  description:
    'Keep something that later sessions should know and that the code does not show: a pitfall, a decision and its ' +
    'reason, how a feature works. If an entry may cover it already, you are shown that first.',
  input: RecordInput,
  readOnly: false,
  deferred: false,
  stored: async (input, call) => (await import('./record.ts')).recordAsAgent(input, call),
};
