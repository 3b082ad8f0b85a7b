import { library } from '../../tsup.base.ts';

export default library({
  index: 'src/index.ts',
  node: 'src/node/index.ts',
  host: 'src/host/index.ts',
  skills: 'src/skills.ts',
});
