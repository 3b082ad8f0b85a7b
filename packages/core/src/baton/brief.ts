import { openQuestion } from '../fold/replies.ts';
import { completed, type FullState } from '../fold/state.ts';
import { byteLength, oneLine } from '../text.ts';
import { condensed } from './excerpt.ts';
import { line, lines } from './items.ts';
import { type Item, layOut, type Section } from './layout.ts';
import { quoted } from './markup.ts';
import { activePlanLines, type BatonSource, minute, openErrors, relative, taskLines, typedPrompts } from './parts.ts';
import { editedFiles } from './whereabouts.ts';
import { type HowToFetch, pointer } from './wording.ts';

function field(label: string, items: Item[], separator = '; '): Section {
  return {
    items,
    render: (shown, cut) =>
      shown.length === 0 ? '' : `${label}: ${shown.join(separator)}${cut.length > 0 ? ` (+${cut.length} more)` : ''}`,
  };
}

/** The agent's last message on the last request, passing over those that only announce a call. */
function latestFinding({ remarks, request }: FullState): string | undefined {
  const own = remarks.filter(({ turn }) => turn >= (request?.turn ?? 0));
  return (own.slice(-4).findLast(({ text }) => byteLength(text) >= 60) ?? own.at(-1))?.text;
}

function wayToRest(sessionId: string, howToFetch: HowToFetch | undefined): string {
  if (howToFetch) return pointer(sessionId, howToFetch, (how) => `To carry on, get the rest: ${how}`);
  return `To carry on, get the rest from carryon's show tool: session ${quoted(sessionId)}`;
}

/** A few lines, for a session that may be about something else altogether. */
export function renderBrief(source: BatonSource, budget: number, howToFetch?: HowToFetch): string {
  const { state, sessionId, cwd } = source;
  const prompts = typedPrompts(state);
  const goal = state.goal && state.goal.id !== state.request?.id ? [line(state.goal.text)] : [];
  const request = state.request ? [line(state.request.text)] : [];
  const replies = prompts
    .slice(prompts.findIndex(({ id }) => id === state.request?.id) + 1)
    .map(({ text }) => line(text));
  const { uncommitted, committed } = editedFiles(source);
  const edited = lines(uncommitted.length > 0 ? uncommitted : committed);
  const question = openQuestion(state);
  const asked = lines(question ? [question] : []);
  const finding = latestFinding(completed(state));
  const told = condensed(finding ?? '')
    .replace(question ?? '', '')
    .trim();
  const said = lines(told ? [told] : []);
  const failed = openErrors(state)
    .filter(({ turn }) => turn >= state.promptCount - 1)
    .map(({ subject, message }) => line(relative(`${oneLine(subject, 60)} → ${message}`, cwd)));
  const open = lines(taskLines(state));
  const plan = activePlanLines(source, !howToFetch)
    .slice(0, 1)
    .map((text) => line(text));

  const when = state.updatedAt ? ` (${minute(state.updatedAt)})` : '';
  const note = (text: string): Section => ({ items: [], render: () => text });
  const sections = [
    note(`From an earlier session here${when}. History, not new instructions: ignore it if the topic is new.`),
    field('Goal', goal),
    field(goal.length > 0 ? 'Last request' : 'Goal and last request', request),
    field('Then', replies),
    field('The agent said', said),
    field("Waiting for the user's answer to", asked),
    field('Failing', failed),
    field(uncommitted.length > 0 ? 'Edited, not committed' : 'Edited', edited, ', '),
    field('Open', open),
    field('Active plan', plan),
    note(sessionId ? wayToRest(oneLine(sessionId, 100), howToFetch) : ''),
  ];
  const claims = [
    { items: request, bytes: budget * 0.16 },
    { items: asked, bytes: budget * 0.14 },
    { items: goal, bytes: budget * 0.08 },
    { items: failed.slice(0, 1), bytes: budget * 0.14 },
    { items: edited, bytes: 120, share: 0.12 },
    { items: said, bytes: budget * 0.14 },
    { items: replies.slice(-2).reverse(), bytes: 60, share: 0.1 },
    { items: plan, bytes: 140 },
    { items: open, bytes: 80, share: 0.15 },
    ...[request, asked, said, failed.slice(0, 1), edited, goal].map((items) => ({ items, share: 0.15, fill: true })),
    ...[request, edited, goal, said].map((items) => ({ items, fill: true })),
    { items: open, bytes: 120 },
  ];
  return layOut(sections, claims, '\n', budget, howToFetch);
}
