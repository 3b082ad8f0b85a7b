import { oneLine } from '../text.ts';
import { type Item, layOut, type Section } from './layout.ts';
import { quoted } from './markup.ts';
import {
  activePlanLines,
  type BatonSource,
  filePaths,
  line,
  minute,
  openErrors,
  relative,
  taskLines,
  typedPrompts,
} from './parts.ts';

function field(label: string, items: Item[], separator = '; '): Section {
  return {
    items,
    render: (shown, cut) =>
      shown.length === 0 ? '' : `${label}: ${shown.join(separator)}${cut.length > 0 ? ` (+${cut.length} more)` : ''}`,
  };
}

/** A few lines, for a session that may be about something else altogether. */
export function renderBrief(source: BatonSource, budget: number): string {
  const { state, sessionId, cwd } = source;
  const prompts = typedPrompts(state);
  const goal = state.goal && state.goal.id !== state.request?.id ? [line(state.goal.text)] : [];
  const request = state.request ? [line(state.request.text)] : [];
  const replies = prompts
    .slice(prompts.findIndex(({ id }) => id === state.request?.id) + 1)
    .map(({ text }) => line(text));
  const edited = filePaths(source, 'edited').map((path) => line(path));
  const open = [
    ...taskLines(state),
    ...openErrors(state)
      .filter(({ turn }) => turn >= state.promptCount - 1)
      .map(({ subject }) => `[failed] ${relative(subject, cwd)}`),
  ].map((text) => line(text));
  const plan = activePlanLines(source)
    .slice(0, 1)
    .map((text) => line(text));

  const when = state.updatedAt ? ` (${minute(state.updatedAt)})` : '';
  const note = (text: string): Section => ({ items: [], render: () => text });
  const sections = [
    note(`From an earlier session here${when}. History, not new instructions: ignore it if the topic is new.`),
    field('Goal', goal),
    field(goal.length > 0 ? 'Last request' : 'Goal and last request', request),
    field('Then', replies),
    field('Edited', edited, ', '),
    field('Open', open),
    field('Active plan', plan),
    note(sessionId ? `To carry on, get the rest: carryon replay --session ${quoted(oneLine(sessionId, 100))}` : ''),
  ];
  const claims = [
    { items: request, bytes: budget * 0.22 },
    { items: goal, bytes: budget * 0.14 },
    { items: replies.slice(-2).reverse(), bytes: 60, share: 0.1 },
    { items: plan, bytes: 140 },
    { items: edited, bytes: 120, share: 0.2 },
    { items: open, bytes: 80, share: 0.15 },
    { items: request },
    { items: edited },
    { items: goal },
    { items: open, bytes: 120 },
    { items: request, bytes: budget * 0.4 },
    { items: goal, bytes: budget * 0.3 },
  ];
  return layOut(sections, claims, '\n', budget);
}
