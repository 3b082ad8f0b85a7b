import { CarryonError } from '@carryon/core';
import {
  isSameStep,
  type Library,
  type Plan,
  progressOf,
  type Step,
  stepLine,
  stepsIn,
  withStates,
  withSteps,
} from '@carryon/memory/internal/knowledge';
import type { Tracker } from './tracker.ts';

/** What posting a plan's progress would do. All of it is masked. */
export interface Post {
  url: string;
  comment: string;
  /** The boxes that the issue's own checklist would gain, or have ticked. */
  added: string[];
  ticked: string[];
  send(): Promise<void>;
}

/** Reads a plan's issue, and sends nothing until `send` is called. */
export async function preparePost(library: Library, tracker: Tracker, plan: Plan, message?: string): Promise<Post> {
  const { issue } = plan;
  if (!issue)
    throw new CarryonError('usage', `${plan.id} has no issue.`, 'Link one with `carryon plan update --issue NUMBER`.');
  const mask = (text: string) => library.options.mask(text, true);
  const steps = plan.steps.map((step) => ({ ...step, text: mask(step.text) }));
  const comment = mask(commentOn(plan, message));
  const { url, body } = await tracker.view(issue);
  const { added, ticked } = updated(body, steps, mask);
  return {
    url,
    comment,
    added,
    ticked,
    async send() {
      // Read again, as someone may have edited it while the user was deciding.
      const { body: before } = await tracker.view(issue);
      const { after } = updated(before, steps, mask);
      // The comment goes last, so that trying again after a failure does not post it twice.
      if (after !== before) await tracker.setBody(issue, after);
      await tracker.comment(issue, comment);
    },
  };
}

/** To GitLab `[~]` means "does not apply", and GitHub draws no box for it. */
const onTracker = ({ state, text }: Step) => ({ text, state: state === 'done' ? state : ('pending' as const) });

function commentOn(plan: Plan, message: string | undefined): string {
  const lines = plan.steps.map((step) => stepLine(onTracker(step)) + (step.state === 'active' ? ' (in progress)' : ''));
  const text = [`**${plan.title}**: ${plan.status}, ${progressOf(plan)} steps done.`, message, lines.join('\n')];
  // GitLab runs a line such as `/close` as a command.
  return text.filter(Boolean).join('\n\n').replace(/^\//gm, '\\/');
}

/** Ticks what is done and adds what is missing. It never unticks or removes: others work on that list too. */
function updated(body: string, steps: Step[], mask: (text: string) => string) {
  const boxes = stepsIn(body).map((box) => ({ ...box, text: mask(box.text) }));
  const done = steps.filter(({ state }) => state === 'done');
  const ticked = boxes.filter((box) => box.state === 'pending' && done.some(({ text }) => isSameStep(text, box.text)));
  const added = steps.filter(({ text }) => !boxes.some((box) => isSameStep(text, box.text)));
  return {
    after: withSteps(withStates(body, new Map(ticked.map(({ number }) => [number, 'done']))), added.map(onTracker)),
    ticked: ticked.map(({ text }) => text),
    added: added.map(({ text }) => text),
  };
}
