export {
  Archive,
  type ArchiveOptions,
  type GuardedStore,
  type Ingested,
  type IngestOptions,
  type Mask,
} from './archive.ts';
export type { CallScreen, ScreenedCall } from './privacy/screen.ts';
export type { Asker } from './recall/context.ts';
export { type FileFact, findFileFact } from './recall/files.ts';
export { findKnownFix } from './recall/fixes.ts';
export { type RecallOptions, recall } from './recall/recall.ts';
export { findWorkingCommand, type WorkingCommand } from './recall/working.ts';
export type { Counterpart } from './search/exchange.ts';
export type { Checkouts, Move } from './search/ground.ts';
export { reject } from './search/rejections.ts';
export { type Found, HIT_KINDS, type Hit, type HitKind, type SearchOptions, search } from './search/search.ts';
export { type EmbedOptions, embedArchive } from './semantic/embed.ts';
export { type EndpointOptions, endpointEmbedder } from './semantic/endpoint.ts';
export { type LocalOptions, localEmbedder } from './semantic/local.ts';
export { eventPages, type Folded, findAbandoned, foldSession } from './session-state.ts';
export type { Copied } from './transfer/copy.ts';
export { exportJsonLines, exportMarkdown } from './transfer/export.ts';
export { ExportLine } from './transfer/format.ts';
export { type Imported, importArchive } from './transfer/import.ts';
export { type Digest, digest } from './views/digest.ts';
export { type FixesOptions, fixes, type KnownFix, type PastError } from './views/fixes.ts';
export { type HowOptions, how, type Recipe } from './views/how.ts';
export { lookUp, surroundings } from './views/look-up.ts';
export { projectTotals } from './views/projects.ts';
export type { Selection } from './views/selection.ts';
export { type Change, type TimelineOptions, timeline } from './views/timeline.ts';
export type { Traced } from './why/tracer.ts';
export { type Deed, findCommitter, type Origin, type TraceOptions, traceLines } from './why/why.ts';
export { type Hunk, hunksOf } from './work/edits.ts';
export { occasionOf, type Quote } from './work/occasion.ts';
