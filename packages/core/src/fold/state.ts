import type { SessionState } from '../models/state.ts';

/** Raised whenever the fold learns more from the same events, so that stored states are folded again. */
export const FOLD_VERSION = 3;

type Later = 'stepCount' | 'steps' | 'remarks' | 'rules' | 'jobs' | 'checks' | 'lasting' | 'mentions';

/** A state that has the lists which those of the first fold lack. */
export type FullState = SessionState & Required<Pick<SessionState, Later>>;

export function emptyState(): FullState {
  return completed({
    version: FOLD_VERSION,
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
  });
}

export function completed(state: SessionState): FullState {
  const { lastReply, git } = state;
  return {
    ...state,
    stepCount: state.stepCount ?? 0,
    steps: state.steps ?? [],
    remarks: state.remarks ?? (lastReply ? [{ ...lastReply, step: 0 }] : []),
    rules: state.rules ?? [],
    jobs: state.jobs ?? [],
    checks: state.checks ?? [],
    lasting: state.lasting ?? git.map((change) => ({ ...change, operation: `git ${change.operation}` })),
    mentions: state.mentions ?? { names: [], paths: [], commands: [] },
  };
}

/** Whether folding its events again would give the same. */
export function isCurrent({ version = 1 }: SessionState): boolean {
  return version >= FOLD_VERSION;
}
