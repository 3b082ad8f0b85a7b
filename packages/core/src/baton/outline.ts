import { chainLines, describeOmission, driftLines, patchLines } from './drift.ts';
import {
  type BatonSource,
  describeLasting,
  filePaths,
  openErrors,
  relative,
  taskLines,
  typedPrompts,
} from './parts.ts';
import { WORKING_SET, workingSetLines } from './working-set.ts';

/** One part of a handoff as a person reads it. */
export interface Topic {
  title: string;
  /** Prose, which may have many lines. */
  passages: string[];
  /** A list, after the prose. */
  points: string[];
}

const EARLIER_REQUESTS = 10;
const LASTING = 10;

const prose = (title: string, ...passages: (string | undefined)[]): Topic => ({
  title,
  passages: passages.flatMap((text) => text?.trim() || []),
  points: [],
});
const list = (title: string, points: string[] = []): Topic => ({ title, passages: [], points });

/** A handoff by topic, the most important first and none empty. All of it is plain text, for the caller to escape. */
export function outlineHandoff(source: BatonSource): Topic[] {
  const { state, notes = {}, snapshot, drift, chain, cwd, sessionId = '' } = source;
  const { goal, request } = state;
  const others = typedPrompts(state).filter(({ id }) => id !== goal?.id && id !== request?.id);
  const { files = [], omitted = [] } = snapshot?.patch ?? {};
  return [
    prose('Goal', goal?.text),
    prose('Last request', request?.id === goal?.id ? undefined : request?.text),
    prose('Next step', notes.next),
    prose('Resume with', notes.resumeWith),
    list('Do not', notes.avoid),
    list('Since the handoff', drift && [...driftLines(drift), ...patchLines(snapshot?.patch, drift, sessionId)]),
    list('Chain', chain && chainLines(chain)),
    list('Open tasks', taskLines(state)),
    list('Decisions', [
      ...(notes.decisions ?? []),
      ...state.decisions.map(({ question, answer }) => `${question} → ${answer}`),
    ]),
    list('Tried and failed', notes.failed),
    list('Open questions', notes.questions),
    list(
      'Files edited',
      files.length > 0 ? files.map(({ path, change }) => `${path} (${change})`) : filePaths(source, 'edited'),
    ),
    list('Not in the patch', [...omitted.map(describeOmission), ...(snapshot?.problem ? [snapshot.problem] : [])]),
    list(
      'Failed, and not seen to pass since',
      openErrors(state).map(({ subject, message }) => relative(`${subject}: ${message}`, cwd)),
    ),
    list(
      'Already done',
      state.lasting?.slice(-LASTING).map((done) => relative(describeLasting(done), cwd)),
    ),
    prose('Other requests', ...others.slice(-EARLIER_REQUESTS).map(({ text }) => text)),
    prose(`Plan (${state.plan?.status})`, state.plan?.text),
    list('Done', state.done),
    prose("The agent's last message", state.lastReply?.text),
    list('In use', [
      ...state.skills.map((name) => `Skill ${name}`),
      ...state.mcpServers.map((name) => `MCP server ${name}`),
      ...new Set(state.agents.map(({ name }) => `Subagent ${name}`)),
    ]),
    list(WORKING_SET, workingSetLines(source, 20)),
  ].filter(({ passages, points }) => passages.length + points.length > 0);
}
