import type { Effect, Hello, HostEvent } from '@carryon/core';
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
  hello: Hello,
): { effects: Effect[]; masked: HostEvent } {
  if (shield.setup.config.shield.enabled) shield.keepFileSecrets();
  if (event.type === 'masked') shield.keeper.add(event.secrets, 'while the engine was down');
  // Behind the proxy, it is not too late to mask a prompt.
  const judged = event.type === 'prompt' && hello.proxy ? { type: 'typing' as const, text: event.text } : event;
  const effects: Effect[] = isScreened(judged) ? shield.screen.judge(judged) : [];
  if (!hello.effects.includes('ask') && effects.some(({ type }) => type === 'ask'))
    return { effects: [{ type: 'deny', reason: NO_CONSENT }], masked: event };
  const [verdict] = effects;
  const isMaskedResult = event.type === 'tool-result' && verdict?.type === 'rewrite';
  const masked = verdict?.type === 'rewrite' ? rewrittenEvent(event, verdict.value) : event;
  // With the shield off, batons still hold placeholders, so calls still need them restored.
  if (!shield.setup.config.shield.enabled && event.type !== 'tool-call') return { effects: [], masked };
  return { effects: isMaskedResult && event.final ? [exposed(event.tool, verdict.value)] : effects, masked };
}

function rewrittenEvent(event: HostEvent, value: unknown): HostEvent {
  if (event.type === 'prompt') return { ...event, text: String(value) };
  return event.type === 'tool-result' ? { ...event, value } : event;
}

function exposed(tool: string, value: unknown): Effect {
  const names = findPlaceholders(JSON.stringify(value)).slice(0, 5).join(', ') || 'a secret file';
  const text = `A failing ${tool} call showed the model ${names}, which the fallback hooks cannot mask. Consider rotating it.`;
  return { type: 'notify', text };
}
