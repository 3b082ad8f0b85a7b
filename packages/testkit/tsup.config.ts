import { library } from '../../tsup.base.ts';

export default library({ index: 'src/index.ts', adapter: 'src/adapter-suite.ts', store: 'src/store-suite.ts' });
