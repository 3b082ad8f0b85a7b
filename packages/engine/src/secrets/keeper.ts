import { type Keeper, type KeptSecret, memoryKeeper } from '@carryon/shield/screen';
import type { Vault } from '@carryon/shield/vault';

/**
 * One project's part of the vault. `projects` are the ids that it has had, its present one first. If the vault cannot
 * be written, as on a full disk, masking goes on, and this process alone can restore what it has masked until it can.
 */
export function vaultKeeper(
  vault: Vault,
  projects: readonly [string, ...string[]],
  onFault: (error: unknown) => void,
): Keeper {
  let unsaved = memoryKeeper();
  let parts: (readonly KeptSecret[])[] = [];
  let all: KeptSecret[] = [];

  function saveLate(): void {
    try {
      vault.add(projects[0], unsaved.list(), 'while the vault could not be written');
      unsaved = memoryKeeper();
    } catch {
      // The user has been told.
    }
  }

  return {
    list() {
      if (unsaved.list().length > 0) saveLate();
      const present = [...projects.map((id) => vault.list(id)), unsaved.list()];
      if (present.some((part, index) => part !== parts[index])) [parts, all] = [present, present.flat()];
      return all;
    },
    add(secrets, source) {
      try {
        vault.add(projects[0], secrets, source);
      } catch (error) {
        unsaved.add(secrets, source);
        onFault(error);
      }
    },
    get: (placeholder) =>
      projects.map((id) => vault.get(id, placeholder)?.value).find(Boolean) ?? unsaved.get(placeholder),
  };
}
