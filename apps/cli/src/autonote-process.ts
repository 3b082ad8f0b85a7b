import { isAutonoteDue, type Services } from '@carryon/engine/internal';
import { detach } from './detach.ts';

/** Leaves autonote's work to a process of its own, which outlives the harness and ends when its queue is empty. */
export async function detachAutonote(services: Services): Promise<void> {
  if (await isAutonoteDue(services)) detach(['autonote', 'run', '--due'], services.shields.home.dataDir);
}
