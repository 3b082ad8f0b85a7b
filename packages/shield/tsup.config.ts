import { library } from '../../tsup.base.ts';

export default {
  ...library({
    index: 'src/index.ts',
    packs: 'src/packs/index.ts',
    screen: 'src/screen/index.ts',
    vault: 'src/vault/index.ts',
  }),
  // The little that is used of @noble and @scure is built in, because loading their modules would take longer than
  // all the rest. A neutral platform gets their variants that do not import Node's crypto.
  platform: 'neutral',
  external: [/^node:/],
};
