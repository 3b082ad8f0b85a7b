import type { Event, Handoff } from '@carryon/core';

/** What kind of event it is, in a few words. */
export function eventLabel(event: Event): string {
  const label = (() => {
    if (event.kind === 'call') return `call to ${event.tool}`;
    if (event.kind === 'result') return `result${event.tool ? ` of ${event.tool}` : ''} (${event.outcome})`;
    if (event.kind === 'plan') return `plan (${event.status})`;
    return event.kind === 'notice' ? `notice (${event.topic})` : event.kind;
  })();
  return event.agent ? `${label}, in a subagent` : label;
}

/** All that an event says, for a person to read. */
export function eventBody(event: Event): string {
  switch (event.kind) {
    case 'call':
      return inputText(event.input);
    case 'tasks':
      return event.changes
        .map(({ key, title, status }) => `[${status ?? 'changed'}] ${title ?? `task ${key}`}`)
        .join('\n');
    case 'decision':
      return `${event.question}\n→ ${event.answer}`;
    case 'compaction':
      return [event.trigger, event.tokensBefore && `from ${event.tokensBefore} tokens`].filter(Boolean).join(', ');
    case 'rewind':
      return `The conversation went back to ${event.to ?? 'its start'}.`;
    default:
      return event.text;
  }
}

/** Code in a tool's input reads as code, not as an escaped JSON string. */
function inputText(input: unknown): string {
  if (typeof input !== 'object' || input === null) return String(input ?? '');
  const field = ([name, value]: [string, unknown]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
    return `${name}:${text.includes('\n') ? '\n' : ' '}${text}`;
  };
  return Object.entries(input).map(field).join('\n');
}

/** What an event is found by and quoted from: the same, without the names of a tool's fields, which all calls share. */
export function eventWords(event: Event): string {
  if (event.kind === 'compaction' || event.kind === 'rewind') return '';
  return event.kind === 'call' ? [event.tool, ...valuesIn(event.input)].join('\n') : eventBody(event);
}

/** What only a handoff holds. The rest of it comes from events, and is found there. */
export function handoffWords({ notes }: Handoff): string {
  return valuesIn(notes).join('\n');
}

function valuesIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(valuesIn) : [];
}
