import type { EventOf } from '../models/event.ts';
import type { SessionState, Task } from '../models/state.ts';
import { clip } from '../text.ts';
import { remember } from './recent.ts';

const TASKS_KEPT = 200;

export function foldTasks(state: SessionState, { changes, replace }: EventOf<'tasks'>): void {
  if (replace) state.tasks = [];
  for (const { key, title, detail, status, waitsFor = [] } of changes) {
    if (status === 'removed') {
      state.tasks = state.tasks.filter((task) => task.key !== key);
      continue;
    }
    const task = state.tasks.find((other) => other.key === key) ?? add(state, key, clip(title ?? `Task ${key}`, 400));
    if (title) task.title = clip(title, 400);
    if (detail) task.detail = clip(detail, 800);
    if (status) task.status = status;
    if (task.status === 'done') delete task.detail;
    task.waitsFor = [...new Set([...task.waitsFor, ...waitsFor])];
    if (task.status === 'done') remember(state.done, task.title, TASKS_KEPT);
    else state.done = state.done.filter((done) => done !== task.title);
  }
}

/** A successor makes its predecessor's tasks again under keys of its own, so the same title is the same task. */
function add(state: SessionState, key: string, title: string): Task {
  const task: Task = { key, title, status: 'pending', waitsFor: [] };
  remember(state.tasks, task, TASKS_KEPT, (other) => other.title === title);
  return task;
}

/** Tasks that are not done: blocked ones first, then those in progress, then those not started. */
export function openTasks({ tasks }: Pick<SessionState, 'tasks'>): Task[] {
  const open = tasks.filter((task) => task.status !== 'done');
  const waiting = (task: Task) => task.status === 'pending' && open.some(({ key }) => task.waitsFor.includes(key));
  const order = ['blocked', 'active', 'pending'];
  return open
    .map((task): Task => (waiting(task) ? { ...task, status: 'blocked' } : task))
    .sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
}
