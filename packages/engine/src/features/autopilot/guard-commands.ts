import { checkCommand } from '@carryon/autopilot';
import type { HostEventOf } from '@carryon/core';
import type { GuardSettings } from '../../config/settings/guard.ts';

/** Why a call's command is refused, if it is. With a person there, one that cannot be parsed is left to them. */
export async function refusalOfCommand(
  { action }: HostEventOf<'tool-call'>,
  settings: GuardSettings,
  isUnattended: boolean,
): Promise<string | undefined> {
  if (action?.type !== 'command' || (!isUnattended && settings.commands !== 'always')) return undefined;
  return (await checkCommand(action.command, { ...settings, unparsed: isUnattended ? 'refuse' : 'allow' })).reason;
}
