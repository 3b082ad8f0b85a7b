import type { StoreFiles } from '@carryon/core';

/** The `store` to give `createCarryon`. Nothing of SQLite is loaded until a store is needed. */
export const sqliteFiles: StoreFiles = {
  open: async (path) => (await import('./open.ts')).openSqliteStore(path),
  check: async (path) => (await import('./check.ts')).checkSqliteStore(path),
  copy: async (path, target) => (await import('./copies.ts')).copySqliteStore(path, target),
  setAside: async (path, target) => (await import('./copies.ts')).setSqliteStoreAside(path, target),
  salvage: async (path, target) => (await import('./salvage.ts')).salvageSqliteStore(path, target),
};
