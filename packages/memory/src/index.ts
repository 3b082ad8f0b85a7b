export {
  Archive,
  type ArchiveOptions,
  type GuardedStore,
  type Ingested,
  type IngestOptions,
  type Mask,
} from './archive.ts';
export { eventPages, type Folded, foldSession } from './session-state.ts';
