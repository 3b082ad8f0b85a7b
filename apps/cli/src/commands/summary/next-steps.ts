import type { Summary } from '@carryon/engine';
import { typedId } from '../../session-ids.ts';

export interface NextStep {
  command: string;
  reason: string;
}

const MOST_STEPS = 3;

const step = (command: string, reason: string): NextStep => ({ command, reason });

export const agentsWithCarryon = ({ harnesses }: Summary) =>
  harnesses.filter(({ installed, isFromMarketplace }) => installed || isFromMarketplace);

/** What is most worth doing now, the most pressing first. */
export function nextSteps(summary: Summary): NextStep[] {
  // Most commands refuse to run in these two states.
  if (summary.disabled)
    return [
      step('carryon status', 'See what is installed'),
      step('carryon uninstall', 'Remove carryon from your agents for good'),
    ];
  if (summary.problems.length > 0)
    return [
      step('carryon doctor', 'Check everything, and learn how to repair it'),
      step('carryon logs --errors', 'See what has gone wrong in sessions'),
    ];
  return [...settingUp(summary), ...goingOn(summary), ...lookingBack(summary)].slice(0, MOST_STEPS);
}

function settingUp(summary: Summary): NextStep[] {
  const agents = agentsWithCarryon(summary);
  if (agents.some(({ problem }) => problem)) return [step('carryon doctor', 'Learn how to repair the plugin')];
  if (agents.length > 0) return [];
  const found = summary.harnesses.filter(({ isPresent }) => isPresent).map(({ title }) => title);
  const names = summary.harnesses.map(({ name }) => name).join(', ');
  return [
    found.length > 0
      ? step('carryon install', `Set it up in ${found.join(', ')}; it asks first`)
      : step('carryon install AGENT', `Set it up in one of ${names}`),
    step('carryon latest', 'See what a new session would be told of your last one'),
  ];
}

function goingOn(summary: Summary): NextStep[] {
  const last = summary.sessions?.last;
  if (!last || last.state === 'running') return [];
  const resume = `carryon resume ${typedId(last.id)}`;
  const isUnfinished = last.state === 'killed' || last.next !== undefined;
  if (!isUnfinished) return [step(resume, 'Reopen the last session')];
  const other = agentsWithCarryon(summary).find(
    ({ name, installed, problem }) => installed && !problem && name !== last.harness,
  );
  return [
    step(resume, 'Reopen that session, and go on with its work'),
    ...(other ? [step(`${resume} --in ${other.name}`, `Go on with it in ${other.title} instead`)] : []),
  ];
}

function lookingBack(summary: Summary): NextStep[] {
  const { sessions: { inAll = 0, inProject = 0, last = undefined } = {}, secrets } = summary;
  if (inAll === 0)
    return agentsWithCarryon(summary).length === 0
      ? []
      : [
          step('carryon ingest', 'Read in the sessions that your agents already have'),
          step('carryon doctor', 'Check that new sessions will be saved'),
        ];
  if (inProject === 0 && !last)
    return [
      step('carryon sessions --all', 'List the sessions of all your projects'),
      step('carryon search --all WORDS', 'Find anything in them'),
    ];
  return [
    step('carryon search WORDS', "Find anything in this project's past sessions"),
    ...(secrets > 0 ? [step('carryon shield list', 'See which secrets were masked')] : []),
    step('carryon ui', 'Read your sessions in a browser'),
  ];
}
