// For carryon's other packages. It is no part of the public API, and may change in any release.

export { holdersOf } from '../privacy/forget.ts';
export type { Copied } from '../transfer/copy.ts';
export { type DrainOptions, drain, fetchSessions, type Route, waiting } from './drain.ts';
export { type JoinOptions, joined } from './joined.ts';
export {
  type PublicationKind,
  type Published,
  parsePublicationId,
  publicationId,
  publicationOf,
  readPublication,
} from './publication.ts';
