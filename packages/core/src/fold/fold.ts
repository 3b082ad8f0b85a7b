import type { Event, EventOf } from '../models/event.ts';
import type { SessionState } from '../models/state.ts';
import { clip, oneLine } from '../text.ts';
import { timestampOf } from '../time.ts';
import { summaryIn } from './boilerplate.ts';
import { dropBookkeeping, foldCall, foldJobs, foldResult } from './calls.ts';
import { noteWords } from './mentions.ts';
import { foldPrompt } from './prompts.ts';
import { remember } from './recent.ts';
import { foldReply } from './replies.ts';
import { abandonedEvents } from './rewinds.ts';
import { addRule, RULE_WEIGHTS } from './rules.ts';
import { completed, emptyState, FOLD_VERSION, type FullState } from './state.ts';
import { foldTasks } from './tasks.ts';

/**
 * The state after `events`, starting from `previous`, which is not changed. Any split into batches gives the same
 * result, with one exception: a rewind can only drop events of its own batch, so fold from the start after one.
 */
export function fold(events: readonly Event[], previous?: SessionState): SessionState {
  const state = previous ? completed(structuredClone(previous)) : emptyState();
  const abandoned = events.some(({ kind }) => kind === 'rewind') ? abandonedEvents(events) : undefined;
  for (const event of events) {
    if (!abandoned?.has(event.id)) apply(state, inUtc(event));
  }
  return state;
}

/** Times are compared as text, so one with an offset would be out of order. */
function inUtc(event: Event): Event {
  return String(event.at).endsWith('Z') ? event : { ...event, at: timestampOf(event.at) ?? event.at };
}

/** The state that a successor starts from: the same work, less what belonged to the old context alone. */
export function inherit(state: SessionState): SessionState {
  const old = (key: string) => `^${key}`;
  const tasks = state.tasks.map((task) => ({ ...task, key: old(task.key), waitsFor: task.waitsFor.map(old) }));
  return { ...state, version: FOLD_VERSION, tasks, openCalls: [], jobs: [], earlyResults: [], compactions: 0 };
}

function apply(state: FullState, event: Event): void {
  if (event.kind === 'call') foldCall(state, event);
  else if (event.kind === 'result') foldResult(state, event);
  else if (!event.agent) applyToConversation(state, event);
  if (!state.updatedAt || event.at > state.updatedAt) state.updatedAt = event.at;
}

function applyToConversation(state: FullState, event: Event): void {
  const { id } = event;
  switch (event.kind) {
    case 'prompt':
      foldPrompt(state, event);
      break;
    case 'reply':
      foldReply(state, event);
      break;
    case 'tasks':
      dropBookkeeping(state);
      foldTasks(state, event);
      break;
    case 'plan':
      state.plan = { id, text: clip(event.text, 8000), status: event.status, turn: state.promptCount };
      noteWords(state, event.text);
      break;
    case 'decision':
      dropBookkeeping(state);
      remember(state.decisions, { id, question: oneLine(event.question, 300), answer: clip(event.answer, 1000) }, 50);
      break;
    case 'compaction':
      state.compactions++;
      break;
    case 'notice':
      foldNotice(state, event);
      break;
  }
}

function foldNotice(state: FullState, notice: EventOf<'notice'>): void {
  const { id, topic, text } = notice;
  foldJobs(state, notice);
  if (topic === 'interruption') state.interrupted = true;
  if (topic === 'summary' && !notice.abandoned) {
    const body = summaryIn(text);
    state.summary = { id, text: clip(body, 16_000), turn: state.promptCount, step: state.stepCount };
    noteWords(state, body);
  }
  // What the user asks a compaction to keep is what they most want remembered.
  const kept = topic === 'command' ? /^\/compact\s+(\S.*)/s.exec(text)?.[1] : undefined;
  if (kept) addRule(state, id, clip(kept.trim(), 1000), RULE_WEIGHTS.stated);
}
