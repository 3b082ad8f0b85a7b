const REASON = /(?:the following reason for the rejection|how to proceed, the user said):\s*(\S.*)/s;

/** These versions give the reason alone, just as they give the output of a command that failed. */
const BARE_VERSIONS = /^2\.0\.\d$/;
const ASKING_TOOLS = /^(?:Bash|Edit|MultiEdit|Write|NotebookEdit|ExitPlanMode)$/;

const FROM_PROGRAM =
  /^\S+:\s|^[^\p{L}]|^(?:error|fatal|usage|exit code|command|npm|found \d)\b|\n.*\n|no such|not found|denied|timed out|\w:\d+|\bE[A-Z]{4,}\b/iu;
const OF_A_FAULT = /error|fail|cannot|could not|unable|invalid|missing|unknown|abort|refused|killed/i;
const PERSONAL = /\b(?:I|[Ww]e|[Yy]ou|[Pp]lease|[Ll]et['’]?s|[Dd]on['’]?t|instead)\b|[?？]$|^(?:[Nn]o|[Ww]ait)\b/;

/** What the user typed in refusing a call, from the client's message that says so. */
export function statedReason(output: string): string | undefined {
  return REASON.exec(output)?.[1]?.trim();
}

/** Whether a failed call's whole output is the user's reason for refusing it. In doubt it is not: it would gain their authority. */
export function isBareReason(version: string | undefined, tool: string | undefined, output: string): boolean {
  if (!BARE_VERSIONS.test(version ?? '') || !ASKING_TOOLS.test(tool ?? '')) return false;
  if (output.length > 1000 || FROM_PROGRAM.test(output)) return false;
  return PERSONAL.test(output) || (!OF_A_FAULT.test(output) && /\S \S+ \S|\P{ASCII}{4}/u.test(output));
}
