import { openVault } from '../src/vault/index.ts';

// Adds `count` entries, printing each placeholder once it is stored.
const [directory = '', name = '', count = ''] = process.argv.slice(2);
const vault = openVault(directory);
for (let index = 0; index < Number(count); index++) {
  const placeholder = `${name}-${index}`;
  vault.add('project', [{ placeholder, value: `value of ${placeholder}`, ruleId: 'password' }]);
  await new Promise((resolve) => process.stdout.write(`${placeholder}\n`, resolve));
}
