import type { Effect, HostEvent } from '@carryon/core';
import { findPlaceholders } from '@carryon/shield';
import { isScreened } from '@carryon/shield/screen';
import type { ProjectShield } from '../../secrets/project-shield.ts';

const NO_CONSENT =
  'carryon: a placeholder cannot be used here, as this client has no safe way to ask the user. ' +
  'Use the environment variable or the file that holds the secret.';

/** The shield's part of an event. It comes first, and what follows sees the event only as `masked`. */
export function screenEvent(
  shield: ProjectShield,
  event: HostEvent,
  canAsk: boolean,
): { effects: Effect[]; masked: HostEvent } {
  if (shield.setup.config.shield.enabled) shield.keepFileSecrets();
  if (event.type === 'masked') shield.keeper.add(event.secrets, 'while the engine was down');
  const effects: Effect[] = isScreened(event) ? shield.screen.judge(event) : [];
  if (!canAsk && effects.some(({ type }) => type === 'ask'))
    return { effects: [{ type: 'deny', reason: NO_CONSENT }], masked: event };
  const [verdict] = effects;
  const isMaskedResult = event.type === 'tool-result' && verdict?.type === 'rewrite';
  const masked = isMaskedResult ? { ...event, value: verdict.value } : event;
  // With the shield off, batons still hold placeholders, so calls still need them restored.
  if (!shield.setup.config.shield.enabled && event.type !== 'tool-call') return { effects: [], masked };
  return { effects: isMaskedResult && event.final ? [exposed(event.tool, verdict.value)] : effects, masked };
}

function exposed(tool: string, value: unknown): Effect {
  const names = findPlaceholders(JSON.stringify(value)).slice(0, 5).join(', ') || 'a secret file';
  const text = `A failing ${tool} call showed the model ${names}, which the fallback hooks cannot mask. Consider rotating it.`;
  return { type: 'notify', text };
}
