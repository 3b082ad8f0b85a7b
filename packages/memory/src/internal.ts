// For carryon's other packages. It is no part of the public API, and may change in any release.

export { boundedFetch, remedyForBusy } from './bounded-fetch.ts';
export { eventBody, eventLabel } from './event-text.ts';
export { replaceFile } from './knowledge/files/replace.ts';
export { isOwnHit } from './own-calls.ts';
export { mapText } from './privacy/map-text.ts';
export type { Stale } from './privacy/rewrite.ts';
export { recalledInto } from './recall/context.ts';
export { namesFile } from './recall/files.ts';
export { rejectionsNamedIn } from './search/rejections.ts';
export { backlogOf } from './semantic/backlog.ts';
export { cosine } from './semantic/cosine.ts';
export { checkDimensions, checkModel, storedDimensions } from './semantic/dimensions.ts';
export { onnxEmbedder } from './semantic/onnx.ts';
export { eventPages } from './session-state.ts';
export { ownId } from './shared-ids.ts';
export { asStandIn } from './stand-ins.ts';
export { shortPath } from './views/paths.ts';
export { projectName } from './views/projects.ts';
export { selectedSessions } from './views/selection.ts';
export { hasWorked, workedSessions } from './views/worked.ts';
export { readWhen } from './when.ts';
export { lastSeen } from './why/numbered.ts';
