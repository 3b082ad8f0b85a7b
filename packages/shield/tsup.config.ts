import { library } from '../../tsup.base.ts';

export default library({
  index: 'src/index.ts',
  packs: 'src/packs/index.ts',
  screen: 'src/screen/index.ts',
  vault: 'src/vault/index.ts',
});
