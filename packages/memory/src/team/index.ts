export { type Copied, type DrainOptions, drain, fetchSessions, type Route, waiting } from './drain.ts';
export { type JoinOptions, joined } from './joined.ts';
export {
  type PublicationKind,
  type Published,
  parsePublicationId,
  publicationId,
  publicationOf,
  readPublication,
} from './publication.ts';
