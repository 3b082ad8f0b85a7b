export { changedSince } from '@carryon/memory/knowledge';
export { type Shown, searchKnowledge, showKnowledge } from './find.ts';
export { type Post, preparePost } from './issues/post.ts';
export { type Issue, issueReference, type Tracker, trackerOf } from './issues/tracker.ts';
export { allLibraries, openForWriting, openLibrary } from './library.ts';
export { describeRecorded, type Recorded, type RecordRequest, record, recordAsAgent } from './record.ts';
export { reviewOptions } from './review.ts';
export { activePlan, knowledgeIndex } from './start.ts';
export { entryText, planText } from './views.ts';
