/** What an event says, once it is unfolded. */
import { printable, type StoredEvent } from '@carryon/core';
import type { ReactNode } from 'react';
import type { Turn } from '../../server/reading/turns.ts';
import { Code, DiffView } from '../code.tsx';
import { Pending, useData } from '../data.tsx';
import { languageOf } from '../languages.ts';
import { Markdown } from '../markdown.tsx';
import { Marked } from '../marks.tsx';
import { Badge } from '../parts.tsx';
import { useUnfolded } from '../place.ts';

const fieldsOf = (value: unknown): [string, unknown][] =>
  typeof value === 'object' && value !== null ? Object.entries(value) : [['input', value ?? '']];
const textOf = (value: unknown) => printable(typeof value === 'string' ? value : JSON.stringify(value, null, 2));

/** Draws a turn, and if any of it has been cut, offers the rest. */
export function Whole({ turn, children }: { turn: Turn; children(shown: Turn): ReactNode }) {
  const { event, result, clipped } = turn;
  const [wantsAll, setWantsAll] = useUnfolded(`all of ${event.id}`);
  const query = { id: event.sessionId, event: event.position, result: result?.position };
  const { data: [whole] = [], error } = useData('turn', clipped && wantsAll ? query : undefined);
  return (
    <>
      {children(whole ?? turn)}
      {error && <Pending error={error} />}
      {clipped && !whole && (
        <button type="button" onClick={() => setWantsAll(true)}>
          Show all of it
        </button>
      )}
    </>
  );
}

export function CallInput({ turn: { event, diff } }: { turn: Turn }) {
  if (event.kind !== 'call') return null;
  const { action, input } = event;
  if (action?.type === 'command') return <Code text={`$ ${printable(action.command)}`} language="bash" />;
  if (diff && action?.type === 'edit') return <DiffView diff={diff} language={languageOf(action.paths[0])} />;
  const fields = fieldsOf(input).map(([name, value]) => `${name}: ${textOf(value)}`);
  return (
    <pre>
      <Marked text={fields.join('\n')} />
    </pre>
  );
}

export function Content({ event }: { event: StoredEvent }) {
  switch (event.kind) {
    case 'prompt':
      return <Typed text={event.text} />;
    case 'reply':
    case 'plan':
      return <Markdown text={printable(event.text)} scope={`text${event.position}`} />;
    case 'tasks':
      return (
        <ul>
          {event.changes.map(({ key, title = `Task ${key}`, status }) => (
            <li key={key}>
              <Marked text={title} /> {status && <Badge tone={status === 'done' && 'good'}>{status}</Badge>}
            </li>
          ))}
        </ul>
      );
    case 'decision':
      return <Typed text={`${event.question}\n→ ${event.answer}`} />;
    default:
      return 'text' in event && event.text ? (
        <pre className="output">
          <Marked text={printable(event.text)} />
        </pre>
      ) : null;
  }
}

function Typed({ text }: { text: string }) {
  return (
    <p className="typed">
      <Marked text={printable(text)} />
    </p>
  );
}
