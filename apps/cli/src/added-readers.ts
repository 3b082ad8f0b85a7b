import { type Config, findHome } from '@carryon/engine/internal';

/** The readers that the config names. Most name none, and are spared the schemas that check them. */
export async function addedReaders({ readers }: Config) {
  if (readers.length === 0) return { added: [], problems: [] };
  return (await import('./load-readers.ts')).loadReaders(readers, findHome(process.env).configFile);
}
