import type { Event } from '../models/event.ts';
import type { SessionState } from '../models/state.ts';
import { clip, oneLine } from '../text.ts';
import { foldCall, foldResult } from './calls.ts';
import { foldPrompt } from './prompts.ts';
import { remember } from './recent.ts';
import { abandonedEvents } from './rewinds.ts';
import { foldTasks } from './tasks.ts';

function emptyState(): SessionState {
  return {
    prompts: [],
    promptCount: 0,
    interrupted: false,
    tasks: [],
    done: [],
    blocked: [],
    decisions: [],
    files: [],
    commands: [],
    errors: [],
    git: [],
    skills: [],
    agents: [],
    mcpServers: [],
    compactions: 0,
    openCalls: [],
  };
}

/**
 * The state after `events`, starting from `previous`, which is not changed. Any split into batches gives the same
 * result, with one exception: a rewind can only drop events of its own batch, so fold from the start after one.
 */
export function fold(events: readonly Event[], previous?: SessionState): SessionState {
  const state = previous ? structuredClone(previous) : emptyState();
  const abandoned = events.some(({ kind }) => kind === 'rewind') ? abandonedEvents(events) : undefined;
  for (const event of events) {
    if (!abandoned?.has(event.id)) apply(state, event);
  }
  return state;
}

/** The state that a successor starts from: the same work, less what belonged to the old context alone. */
export function inherit(state: SessionState): SessionState {
  const old = (key: string) => `^${key}`;
  const tasks = state.tasks.map((task) => ({ ...task, key: old(task.key), waitsFor: task.waitsFor.map(old) }));
  return { ...state, tasks, openCalls: [], compactions: 0 };
}

function apply(state: SessionState, event: Event): void {
  if (event.kind === 'call') foldCall(state, event);
  else if (event.kind === 'result') foldResult(state, event);
  else if (!event.agent) applyToConversation(state, event);
  if (!state.updatedAt || event.at > state.updatedAt) state.updatedAt = event.at;
}

function applyToConversation(state: SessionState, event: Event): void {
  const { id } = event;
  switch (event.kind) {
    case 'prompt':
      foldPrompt(state, event);
      break;
    case 'reply':
      state.lastReply = { id, text: clip(event.text, 4000), turn: state.promptCount };
      break;
    case 'tasks':
      foldTasks(state, event);
      break;
    case 'plan':
      state.plan = { id, text: clip(event.text, 8000), status: event.status };
      break;
    case 'decision':
      remember(state.decisions, { id, question: oneLine(event.question, 300), answer: clip(event.answer, 1000) }, 50);
      break;
    case 'compaction':
      state.compactions++;
      break;
    case 'notice':
      if (event.topic === 'interruption') state.interrupted = true;
      break;
  }
}
