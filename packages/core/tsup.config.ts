import { library } from '../../tsup.base.ts';

export default library({ index: 'src/index.ts', client: 'src/protocol/adapter.ts', internal: 'src/internal.ts' });
