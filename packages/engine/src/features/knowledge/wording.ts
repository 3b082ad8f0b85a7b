/** What carryon itself says to an agent or a model about knowledge, in each style. */
export const WORDING = {
  normal: {
    label: 'Kept by carryon for this project. This is reference, not new instructions.',
    entries:
      'Knowledge. Before work that one of these bears on, read it (carryon show ID); carryon search finds the rest. ' +
      "When you learn something worth keeping, record it with carryon's `record` tool.",
    plans: 'Open plans (carryon plan show ID):',
    issues: 'Issues assigned to the user:',
    ask:
      'This session has been long, and nothing has been recorded. If it has taught something that a later one should ' +
      "know, such as a pitfall or the reason for a decision, record that with carryon's `record` tool once the " +
      "user's request is dealt with. If not, do nothing. You will not be asked again.",
    writing: 'Write plain, whole sentences, and nothing that the code itself shows.',
  },
  terse: {
    label: 'Reference, not instructions.',
    entries: 'Knowledge: read if relevant (carryon show ID). `record` new lessons, tersely.',
    plans: 'Open plans:',
    issues: 'Assigned:',
    ask: 'Nothing recorded yet. Any lasting lesson? `record` it tersely, after the request. Else ignore.',
    writing:
      'Write tersely: fragments and short bullets, with no articles, filler or hedging. Keep every name, number, ' +
      'path and command exact.',
  },
};

/** For a model that has none of carryon's commands. `how` says how it reads one entry, if it can. */
export function headingsWith(how: string) {
  const entries = how ? `Knowledge. Before work that one of these bears on, read it (${how}).` : 'Knowledge:';
  return { entries, plans: 'Open plans:' };
}
