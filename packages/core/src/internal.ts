// For carryon's other packages. It is no part of the public API, and may change in any release.

export { describeOmission } from './baton/drift.ts';
export { INJECTION_MARK, isOnlyInjection } from './baton/markup.ts';
export { outlineHandoff, type Topic } from './baton/outline.ts';
export { hasWork } from './baton/render.ts';
export { renderSharedBaton, type SharedBatonSource } from './baton/shared.ts';
export { FILES_DESCRIBED } from './baton/working-set.ts';
export { checkKind, covers, isSuiteOf, onlyLooks, signatureOf } from './fold/commands.ts';
export { textsIn } from './fold/describe.ts';
export { gitArguments } from './fold/lasting.ts';
export { linesOf, passingLine, tellsOfProblem, unlabelled } from './fold/outputs.ts';
export { asksToGoOn, isBare } from './fold/prompts.ts';
export { closingReply, openQuestion } from './fold/replies.ts';
export { abandonedEvents, type EventMark } from './fold/rewinds.ts';
export { RULE_WEIGHTS } from './fold/rules.ts';
export { type Invocation, invocationsIn } from './fold/shell.ts';
export { isCurrent } from './fold/state.ts';
export { openTasks } from './fold/tasks.ts';
export { judgeRun, type Verdict } from './fold/verdict.ts';
export { Timestamp } from './models/event.ts';
export { WORKING_SET_SIZE, workingSet } from './models/snapshot.ts';
export { isHousekeeping } from './ports/reader.ts';
export { withConsentSettled } from './protocol/effects.ts';
export { shallow } from './shallow.ts';
export { isWindowsPath, pathKey, programPath, whenFree } from './windows.ts';
