// For carryon's other packages. It is no part of the public API, and may change in any release.

export { condenseSession } from './condense.ts';
export { draftEntry } from './entries/draft.ts';
export { interpret, isCurrent, KINDS, tagOf, tagsOf } from './entries/entry.ts';
export { linkTo } from './entries/links.ts';
export { changedSince, filed, locateEntry, registeredTags, scopeOf } from './entries/read.ts';
export { appendLesson, similarEntries } from './entries/record.ts';
export { HEADINGS } from './entries/templates.ts';
export { earlierVersions, keepVersion } from './entries/versions.ts';
export { registerTag, replaceEntry, rewriteEntry } from './entries/write.ts';
export { EMPTY_AUTODOC, readAutodoc, withAutodoc } from './files/autodoc.ts';
export { dayOf, listOf, readDay, textOf } from './files/fields.ts';
export { Journal } from './files/journal.ts';
export { exclusively, withKnowledgeLock } from './files/lock.ts';
export { fenced, joinSections, sectionsOf } from './files/markdown.ts';
export { editPage, type Page, parsePage, refuseConflict, splitPage, writePage } from './files/page.ts';
export { Shelf } from './files/shelf.ts';
export { type Forgotten, forgetInLibrary } from './forget.ts';
export * from './index.ts';
export { SCOPES } from './library.ts';
export { leadingEntries } from './lookup/leading.ts';
export { dropVectors, embedEntries, unembeddedEntries } from './lookup/meaning.ts';
export { isSameStep, numberedStep, stepLine, stepsIn, withStates, withSteps } from './plans/checklist.ts';
export { contextLog, type LogItem, logPlan } from './plans/log.ts';
export { progressOf, readChecklist, readRevision } from './plans/plan.ts';
export { graphOf, withoutLine } from './review/graph.ts';
export { reviewTopic } from './review/topic.ts';
