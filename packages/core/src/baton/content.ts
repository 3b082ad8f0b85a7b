import { completed, type FullState } from '../fold/state.ts';
import { openTasks } from '../fold/tasks.ts';
import type { Occasion } from '../models/baton.ts';
import type { Notes } from '../models/handoff.ts';
import { conversationOf } from './conversation.ts';
import { chainLines, driftLines, patchLines } from './drift.ts';
import { digest, line, lines, point } from './items.ts';
import { activePlanLines, type BatonSource, relative, taskLines, unfinishedCalls } from './parts.ts';
import { lastingOf, problemsOf, trailOf } from './progress.ts';
import { commandsOf, editedFiles, filesInPlay, symbolsInPlay } from './whereabouts.ts';
import { FILES_DESCRIBED, workingSetLines } from './working-set.ts';

/** For this many turns a subagent's report is worth room. After that, the answers have what mattered in it. */
const REPORT_TURNS = 2;

function noteLines({ next, resumeWith, decisions = [], failed = [], avoid = [], questions = [] }: Notes): string[] {
  return [
    ...(next ? [`Next step: ${next}`] : []),
    ...(resumeWith ? [`Resume with: ${resumeWith}`] : []),
    ...avoid.map((text) => `Do not: ${text}`),
    ...decisions.map((text) => `Decided: ${text}`),
    ...failed.map((text) => `Tried, and it failed: ${text}`),
    ...questions.map((text) => `Open question: ${text}`),
  ];
}

const words = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();

/** Whether the successor has a text already, in the summary of the compaction that this baton follows. */
function knownAfter({ summary, stepCount }: FullState, occasion: Occasion): (text: string) => boolean {
  if (occasion !== 'compaction' || summary?.step !== stepCount) return () => false;
  const known = words(summary.text);
  return (text) => words(text).length > 20 && known.includes(words(text).slice(0, 200));
}

/** A plan is stale once the work has moved on to another request and none of its tasks is open. */
function livePlan(state: FullState, since: number) {
  const { plan, prompts } = state;
  if (!plan || plan.finished || prompts.some(({ text }) => text.includes(plan.text.slice(0, 200)))) return undefined;
  const isInHand = (plan.turn ?? since) >= since - (plan.status === 'approved' ? 0 : 1);
  return isInHand || (plan.status === 'approved' && openTasks(state).length > 0) ? plan : undefined;
}

/** Everything that a whole baton could say, as items. */
export function batonContent(source: BatonSource, occasion: Occasion, hasCommands: boolean) {
  const { cwd, snapshot, drift, chain, health, sessionId = '' } = source;
  const state = completed(source.state);
  const { summary } = state;
  const isKnown = knownAfter(state, occasion);
  const conversation = conversationOf(state, isKnown);
  const plan = livePlan(state, conversation.since);
  const { uncommitted, committed } = editedFiles(source);
  const definedIn = new Map(state.files.map(({ path, defines }) => [relative(path, cwd), defines?.join(', ')]));
  const edited = (path: string) => {
    const [name, defines] = [line(path), definedIn.get(path)];
    const more = line(defines ? `${path} (${defines})` : path);
    return { render: (bytes: number) => (bytes > 400 ? more : name).render(bytes) };
  };
  const details = openTasks(state).map(({ detail }) => detail);

  return {
    ...conversation,
    ...trailOf(state, conversation.since, cwd, isKnown),
    problems: problemsOf(state, cwd),
    lasting: lastingOf(state, cwd),
    changes: lines(drift ? [...patchLines(snapshot?.patch, drift, sessionId, hasCommands), ...driftLines(drift)] : []),
    chain: lines(chain ? chainLines(chain) : []),
    notes: lines(noteLines(source.notes ?? {})),
    activePlan: lines(activePlanLines(source, hasCommands)),
    tasks: taskLines(state).map((text, index) => {
      const [title, detail] = [line(text), details[index]];
      const more = line(detail ? `${text}: ${detail}` : text);
      return { render: (bytes: number) => (bytes > 200 ? more : title).render(bytes) };
    }),
    done: lines(state.done.toReversed()),
    decisions: state.decisions.map(({ id, question, answer }) => line(`${question} → ${answer}`, id)).reverse(),
    plan: plan ? [digest('', plan)] : [],
    // A new summary takes the place of the old, and the client delivers it.
    summary: summary && occasion !== 'compaction' ? [digest('', summary)] : [],
    /** The part of the budget that the summary is worth: less, the further the work has gone on since. */
    summaryShare:
      !summary || summary.turn < conversation.since - 1 ? 0 : state.stepCount - summary.step < 20 ? 0.3 : 0.18,
    reports: state.agents
      .filter(({ turn = conversation.since }) => turn >= conversation.since - REPORT_TURNS)
      .map(({ id, name, task, report = '' }) => digest(`- Subagent ${name}, on "${task}": `, { id, text: report }))
      .reverse(),
    uncommitted: uncommitted.map(edited),
    committed: lines(committed),
    files: lines(filesInPlay(state, cwd, [...uncommitted, ...committed])),
    symbols: symbolsInPlay(state),
    commands: commandsOf(state, cwd),
    workingSet: lines(workingSetLines(source, 8).slice(0, FILES_DESCRIBED)),
    helpers: [
      ...(state.skills.length > 0 ? [point('Skills: ', state.skills.join(', '))] : []),
      ...(state.mcpServers.length > 0 ? [point('MCP servers: ', state.mcpServers.join(', '))] : []),
    ],
    warnings: [
      ...unfinishedCalls(source),
      ...(state.interrupted ? ['The user interrupted the last turn.'] : []),
      ...(snapshot?.problem ? [snapshot.problem] : []),
      ...(health && health.state !== 'healthy'
        ? [`The session was going badly: health ${health.score} (${health.state}).`]
        : []),
    ].map((text) => point('', text)),
  };
}

export type Content = ReturnType<typeof batonContent>;
