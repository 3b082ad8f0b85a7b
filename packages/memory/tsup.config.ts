import { library } from '../../tsup.base.ts';

export default library({
  index: 'src/index.ts',
  knowledge: 'src/knowledge/index.ts',
  internal: 'src/internal.ts',
  'internal-knowledge': 'src/knowledge/internal.ts',
  'internal-team': 'src/team/index.ts',
});
