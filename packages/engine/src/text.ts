// The engine's answers as the CLI words them. The words may change in any release.

export { describeOmission } from '@carryon/core/internal';
export { projectName, shortPath } from '@carryon/memory/internal';
export { progressOf } from '@carryon/memory/internal/knowledge';
export { describeHealth } from './features/gauge/health-text.ts';
export { drawStatusLine } from './features/gauge/status-line.ts';
export { describeRecorded } from './features/knowledge/record.ts';
export { hitNotes, matchLabel, searchRemarks } from './features/recall/hit-notes.ts';
export { sessionTitle } from './features/recall/titles.ts';
export { describeProgress } from './library/views.ts';
export { describeStatus } from './status/describe.ts';
export { teamRows } from './status/team-rows.ts';
export { count, localTime } from './system/format.ts';
export { type TableOptions, table, wrapped } from './system/table.ts';
