export { appendOnly } from './append-only.ts';
export { BUDGETS } from './baton/budgets.ts';
export type { Chain, Drift, PatchFit } from './baton/drift.ts';
export { asInjection, quoted, withoutInjections } from './baton/markup.ts';
export type { ActivePlan, BatonSource } from './baton/parts.ts';
export { type BatonOptions, renderBaton } from './baton/render.ts';
export type { HowToFetch } from './baton/wording.ts';
export { steady } from './deprecated.ts';
export { CarryonError, describeError } from './error.ts';
export { fold, inherit } from './fold/fold.ts';
export { type Line, type ReadableFile, readLines } from './lines.ts';
export { Baton, BatonForm, Occasion } from './models/baton.ts';
export { Action, Event, type EventOf, JobChange, Outcome, TaskChange, Usage } from './models/event.ts';
export { Handoff, HandoffReason, Notes } from './models/handoff.ts';
export { KnowledgeEntry } from './models/knowledge.ts';
export { Recall } from './models/recall.ts';
export { SharedHandoff } from './models/shared-handoff.ts';
export { FileSymbol, Omission, PatchContents, PatchedFile, SeenFile, Snapshot } from './models/snapshot.ts';
export { SessionState } from './models/state.ts';
export type { Embedder } from './ports/embedder.ts';
export type { CommandHooks, Env, Harness, HookCall, HookNotes, Launch, StatusLine } from './ports/harness.ts';
export type { FileChange, InstalledPlugin, Installer, InstallerOptions, InstallPlan } from './ports/installer.ts';
export { type Model, type ModelAnswer, type ModelCall, ModelError, type ModelUsage } from './ports/model.ts';
export type {
  Provider,
  ProxiedLaunch,
  Proxying,
  RequestHeaders,
  WireCall,
  WireFormat,
  WireText,
} from './ports/proxy.ts';
export {
  addSkipped,
  Chunk,
  type Draft,
  NONE_SKIPPED,
  type SessionFacts,
  type Skipped,
  type TranscriptReader,
} from './ports/reader.ts';
export type {
  Address,
  Backlog,
  IndexEntry,
  Neighbour,
  Posting,
  PostingFilter,
  Scope,
  SessionStatistics,
  TermIndex,
  VectorBatch,
  VectorIndex,
} from './ports/search.ts';
export type {
  Batch,
  EventPage,
  Place,
  ProcessId,
  Revision,
  Run,
  Session,
  Source,
  Store,
  StoredEvent,
  StoreTotals,
  Tombstone,
  Worktree,
} from './ports/store.ts';
export type { Salvaged, StoreFiles } from './ports/store-files.ts';
export type { Exchanged, Publication, Spool, Stamp, TeamHistory, TeamServer, Unsent } from './ports/team.ts';
export {
  ContextReport,
  Declaration,
  Effect,
  Hello,
  HostEvent,
  type HostEventOf,
  HostSession,
  type Methods,
  type SessionEvent,
} from './protocol/messages.ts';
export { PROTOCOL_VERSION } from './protocol/version.ts';
export { byteLength, clip, oneLine, printable, shortId } from './text.ts';
export { timestampOf } from './time.ts';
