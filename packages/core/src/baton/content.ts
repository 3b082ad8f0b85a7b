import type { Notes } from '../models/handoff.ts';
import { workingSet } from '../models/snapshot.ts';
import type { Failure, Prompt, SessionState } from '../models/state.ts';
import { clip } from '../text.ts';
import { chainLines, driftLines, patchLines } from './drift.ts';
import type { Item } from './layout.ts';
import { quoted } from './markup.ts';
import {
  activePlanLines,
  type BatonSource,
  filePaths,
  line,
  openErrors,
  relative,
  taskLines,
  typedPrompts,
  unfinishedCalls,
} from './parts.ts';
import { FILES_DESCRIBED, workingSetLines } from './working-set.ts';

/** Text of many lines, kept word for word between tags that say who wrote it. */
function block(
  tag: string,
  label: string,
  { id, text, clipped }: { id: string; text: string; clipped?: boolean },
): Item {
  const safe = quoted(text).trim();
  const name = quoted(id);
  const gap = `\n[… cut; the whole text: carryon show ${name}]\n`;
  return {
    id,
    render(bytes) {
      const shown = clip(safe, bytes, gap);
      return `${label}<${tag}>${shown}${clipped && shown === safe ? gap : ''}</${tag}>`;
    },
  };
}

function promptLabel(prompt: Prompt, { goal, request }: SessionState): string {
  const roles = [
    prompt.id === goal?.id && 'First',
    prompt.id === request?.id && (goal?.id === prompt.id ? 'last' : 'Last'),
  ];
  const role = roles.filter(Boolean).join(' and ');
  const labels = [
    role && `${role} request`,
    prompt.via === 'feedback' && 'Refusing a tool call',
    prompt.after && quoted(`After running \`${prompt.after.command}\` (output: ${prompt.after.id})`),
    prompt.answering && `Asked "${quoted(prompt.answering)}"`,
  ].filter(Boolean);
  return labels.length > 0 ? `${labels.join('. ')}: ` : '';
}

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

const OUTCOMES = { ok: 'ok', error: 'failed', denied: 'refused', interrupted: 'interrupted', unknown: 'ran' };

/** Everything that a whole baton could say, as items. Lists are newest first, but for `prompts`. */
export function batonContent(source: BatonSource) {
  const { state, cwd, snapshot, drift, chain, sessionId = '' } = source;
  const { lastReply, plan } = state;
  const lines = (texts: string[]) => texts.map((text) => line(text));
  const prompts = typedPrompts(state).map((prompt) => block('user-typed', promptLabel(prompt, state), prompt));
  const failures = (list: Failure[], describe: (failure: Failure) => string) =>
    list.map((failure) => {
      const age = state.promptCount - failure.turn;
      const when = age === 0 ? 'last turn' : `${age + 1} turns ago`;
      return line(`(${when}) ${relative(describe(failure), cwd)}`, failure.id);
    });
  const described = workingSet(snapshot)
    .slice(0, FILES_DESCRIBED)
    .map(({ path }) => relative(`${snapshot?.root}/${path}`, cwd));
  const replyLabel = lastReply?.turn === state.promptCount ? '' : 'From before the last prompt: ';

  return {
    prompts,
    since: lines(drift ? [...patchLines(snapshot?.patch, drift, sessionId), ...driftLines(drift)] : []),
    chain: lines(chain ? chainLines(chain) : []),
    notes: lines(noteLines(source.notes ?? {})),
    activePlan: lines(activePlanLines(source)),
    tasks: lines(taskLines(state)),
    done: lines(state.done.toReversed()),
    decisions: state.decisions.map(({ id, question, answer }) => line(`${question} → ${answer}`, id)).reverse(),
    plan: plan ? [block('agent-wrote', '', plan)] : [],
    reply: lastReply ? [block('agent-wrote', replyLabel, lastReply)] : [],
    edited: lines(filePaths(source, 'edited')),
    errors: failures(openErrors(state), ({ subject, message }) => `\`${subject}\`: ${message}`),
    refused: failures(
      state.blocked.filter(({ cleared, turn }) => !cleared && turn >= state.promptCount - 2).reverse(),
      ({ subject }) => subject,
    ),
    git: state.git.map(({ id, operation, summary }) => line(`${operation}: ${summary}`, id)).reverse(),
    commands: state.commands
      .map(({ id, command, outcome, byUser }) =>
        line(
          byUser ? `the user ran: ${command} (output: ${id})` : `${OUTCOMES[outcome]}: ${relative(command, cwd)}`,
          id,
        ),
      )
      .reverse(),
    workingSet: lines(workingSetLines(source, 8).slice(0, FILES_DESCRIBED)),
    read: lines(filePaths(source, 'read').filter((path) => !described.includes(path))),
    helpers: [
      ...lines(state.skills.length > 0 ? [`Skills: ${state.skills.join(', ')}`] : []),
      ...lines(state.mcpServers.length > 0 ? [`MCP servers: ${state.mcpServers.join(', ')}`] : []),
      ...state.agents.map(({ id, name, task }) => line(`Subagent ${name}: ${task} (result: ${id})`, id)).reverse(),
    ],
    warnings: lines([
      ...(snapshot?.problem ? [snapshot.problem] : []),
      ...(state.interrupted ? ['The user interrupted the last turn.'] : []),
      ...unfinishedCalls(source).map((call) => `No result is on record for: ${call}`),
    ]),
  };
}
