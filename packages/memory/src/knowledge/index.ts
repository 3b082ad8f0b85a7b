export { type Condensed, condenseSession } from './condense.ts';
export {
  type Entry,
  interpret,
  isCurrent,
  KINDS,
  type Kind,
  STATUSES,
  type Status,
  tagOf,
  tagsOf,
} from './entries/entry.ts';
export {
  changedSince,
  type Filed,
  filed,
  findEntry,
  idOf,
  listEntries,
  locateEntry,
  registeredTags,
  scopeOf,
} from './entries/read.ts';
export { appendLesson, type Lesson, recordLesson, similarEntries } from './entries/record.ts';
export { HEADINGS } from './entries/templates.ts';
export { earlierVersions, keepVersion } from './entries/versions.ts';
export {
  addEntry,
  draftEntry,
  linkTo,
  type NewEntry,
  registerTag,
  replaceEntry,
  reviseEntry,
  rewriteEntry,
  type Saved,
  shareEntry,
  supersedeEntry,
} from './entries/write.ts';
export { EMPTY_AUTODOC, readAutodoc, withAutodoc } from './files/autodoc.ts';
export { dayOf, listOf, readDay, slugOf, textOf } from './files/fields.ts';
export { Journal } from './files/journal.ts';
export { exclusively } from './files/lock.ts';
export { joinSections, proseLines, sectionsOf, withEndingsOf } from './files/markdown.ts';
export { editPage, type Page, parsePage, refuseConflict, splitPage } from './files/page.ts';
export { Shelf } from './files/shelf.ts';
export { type Forgotten, forgetInLibrary } from './forget.ts';
export type { ImportedEntry, ImportedPlan, ImportedSession, ImportItem, Origin } from './import-item.ts';
export { Library, type LibraryOptions, type PlanScope, SCOPES, type Scope } from './library.ts';
export { type LeadingOptions, leadingEntries } from './lookup/leading.ts';
export { type EntryHit, type EntrySearchOptions, searchEntries } from './lookup/search.ts';
export { isSameStep, type Step, stepLine, stepsIn, withStates, withSteps } from './plans/checklist.ts';
export { contextLog, type LogItem, logPlan } from './plans/log.ts';
export { currentPlan, findPlan, listPlans, type Plan, progressOf, readRevision } from './plans/plan.ts';
export { changePlan, createPlan, type NewPlan, type PlanChange } from './plans/write.ts';
export type { Finding, Fix } from './review/finding.ts';
export { previewFix } from './review/fixes.ts';
export { type Health, type ReviewOptions, reviewHealth } from './review/health.ts';
export { graphOf } from './review/links.ts';
export { reviewTopic, type TopicEntry } from './review/topic.ts';
