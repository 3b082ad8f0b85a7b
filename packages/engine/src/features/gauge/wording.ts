/** What follows the handoff: a relay by itself, a plan whose approval can clear the context, or just more work. */
export type Afterwards = 'relay' | 'plan' | 'work';

const AFTERWARDS: Record<Afterwards, string> = {
  relay: 'Then end your turn: the work goes on by itself in a fresh context.',
  plan: 'If much work remains, then enter plan mode and present it as the plan, so the user can approve it and clear the context.',
  work: 'Then carry on.',
};

export function nudge(left: string, isUrgent: boolean, afterwards: Afterwards): string {
  return (
    `carryon: ${left} of the context is left before compaction. ${isUrgent ? 'Now, before anything else' : 'At the next natural break'}, ` +
    "write your handoff, with carryon's `write_handoff` tool or else `carryon handoff --next '…'`: the next step, and any decisions, " +
    `failed approaches, things to avoid and open questions. If you can do neither, say the same in your next message. ${AFTERWARDS[afterwards]}`
  );
}

export function suggestion(left: string): string {
  return `${left} of the context is left. If what comes next is new work, /clear first. (/carryon:quiet stops these notices.)`;
}

export function relayOffer(left: string, isUrgent: boolean, canRelay: boolean, hasKeys: boolean): string {
  const how = canRelay
    ? `${hasKeys ? 'Press 9, or type /carryon:relay,' : 'Type /carryon:relay'} to carry your work over into a fresh context.`
    : 'To go on in a fresh context, approve a plan with "clear context", or type /carryon:relay.';
  return `${isUrgent ? `Compaction is close: only ${left}` : left} of the context is left. ${how}`;
}

export const RELAY_PROMPT =
  'The context was cleared to make room. Carry on with the work in the record that carryon has given you. If it is finished, say so and stop.';

export const RELAY_BY_HAND = 'Your work is saved. Type /clear, and all of it is carried over into the new context.';

export function autonomyNow(isOn: boolean, canRelay: boolean): string {
  if (!isOn) return 'Autonomous mode is off.';
  return canRelay
    ? 'Autonomous mode is on until you exit: when the context runs low, the agent saves its work and goes on in a fresh one. `/carryon:autonomous off` ends it.'
    : 'carryon cannot clear the context in this agent, so autonomous mode will only have the agent write down where the work stands. That is carried over after compaction.';
}
