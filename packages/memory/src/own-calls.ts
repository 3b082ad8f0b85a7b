import { invocationsIn } from '@carryon/core/internal';

const OWN_TOOL = /carryon_+(?:search|show|timeline|handoff|write_handoff|digest|record|plan|ask)$/;
const OWN_COMMAND =
  /^carryon (?:search|show|sessions|timeline|digest|why|fixes|how|export|handoff|note|plan|replay|latest|reject)$/;

/**
 * Whether a call only asks memory or writes to it. What it says is kept elsewhere, as an event, a note or a handoff, so
 * as a hit it would make one fact take several places.
 */
export function isOwnCall({ tool = '', command }: { tool?: string; command?: string }): boolean {
  if (OWN_TOOL.test(tool)) return true;
  const programs = command?.includes('carryon') ? invocationsIn(command) : [];
  return programs.length > 0 && programs.every(({ argv }) => OWN_COMMAND.test(argv.slice(0, 2).join(' ')));
}

/** The same for a hit, since an archive may have been indexed when fewer calls were known as carryon's. */
export function isOwnHit({ kind, tool, text }: { kind: string; tool?: string; text: string }): boolean {
  // A call's text is its tool's name, and then the values of its input.
  return isOwnCall({ tool, command: kind === 'call' ? text.split('\n', 2)[1] : undefined });
}
