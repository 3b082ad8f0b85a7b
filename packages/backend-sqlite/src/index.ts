export { checkSqliteStore } from './check.ts';
export { copySqliteStore, setSqliteStoreAside } from './copies.ts';
export { sqliteFiles } from './files.ts';
export { openSqliteStore } from './open.ts';
export { type Salvage, salvageSqliteStore } from './salvage.ts';
