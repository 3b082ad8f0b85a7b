/** carryon's own words. A command's help explains those that it uses. */
const TERMS: Record<string, string> = {
  ADR: 'A note that records a decision, and the reasons for it.',
  archive: "carryon's own copy of your sessions, with their secrets masked.",
  baton: 'What a new session is told of an earlier one: a handoff, cut to fit.',
  compaction: "An agent's shortening of its conversation, when its context is full.",
  entry: 'A note, doc or ADR: a Markdown file that outlives sessions.',
  event: 'One step of a session, such as a prompt, a reply or a tool call.',
  gauge: "A display of how much room is left in a session's context.",
  handoff: "The saved record of where a session's work stands.",
  mod: "Claude Code's word for plugin code that runs inside it.",
  patch: 'The uncommitted changes that were saved with a handoff.',
  placeholder: 'What the model sees in place of a secret, such as {{GITHUB_TOKEN_1a2b3c4d}}.',
  shield: 'The part of carryon that masks secrets.',
  tenant: "One team on a server. It cannot see another's data.",
  transcript: 'The file in which an agent records a session.',
  vault: 'The encrypted file that holds the secrets behind the placeholders.',
};

export function termsIn(text: string): [term: string, meaning: string][] {
  return Object.entries(TERMS).filter(([term]) => new RegExp(`\\b${term.replace(/y$/, '(?:y|ie)')}s?\\b`).test(text));
}
