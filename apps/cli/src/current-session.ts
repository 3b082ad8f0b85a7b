/** By harness, the session that this command was run from, by the agent or with `!`. */
export const CURRENT_SESSIONS: Record<string, string | undefined> = {
  claude: process.env.CLAUDE_CODE_SESSION_ID,
  omp: process.env.CARRYON_SESSION_ID,
};

export function currentSession(): string | undefined {
  return Object.values(CURRENT_SESSIONS).find(Boolean);
}
