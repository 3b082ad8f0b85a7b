import { library } from '../../tsup.base.ts';

export default library({ index: 'src/index.ts', knowledge: 'src/knowledge/index.ts', team: 'src/team/index.ts' });
