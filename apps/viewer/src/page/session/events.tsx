import { printable, type StoredEvent } from '@carryon/core';
import { memo, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type Data, useData } from '../data.tsx';
import { Markdown } from '../markdown.tsx';
import { Badge, Time, to } from '../parts.tsx';
import { CallInput, subjectOf } from './calls.tsx';

type Props = Data<'conversation'>[number] & { isTarget: boolean; cwd?: string };

/** One event, and for a call its result. */
export const Turn = memo(({ event, result, isTarget, cwd }: Props) => (
  <div
    id={event.id}
    tabIndex={-1}
    className={`event ${event.kind} ${event.agent ? 'subagent' : ''} ${isTarget ? 'target' : ''}`}
  >
    {event.kind === 'prompt' || event.kind === 'reply' ? (
      <>
        <p className="facts">
          <strong>{event.agent ? 'Subagent' : event.kind === 'prompt' ? 'You' : 'Agent'}</strong>
          <Link href={to.session(event.sessionId, event.position)}>
            <Time at={event.at} />
          </Link>
        </p>
        <Body event={event} />
      </>
    ) : event.kind === 'compaction' || event.kind === 'rewind' ? (
      <p className="divider">
        {event.kind === 'rewind'
          ? 'Went back to an earlier point'
          : `Compacted${event.tokensBefore ? ` from ${event.tokensBefore.toLocaleString('en')} tokens` : ''}`}
      </p>
    ) : (
      <Folded
        key={String(isTarget)}
        startsOpen={isTarget}
        summary={<Summary event={event} outcome={result?.outcome} cwd={cwd} />}
      >
        <Body event={event} />
        {result && <Body event={result} />}
      </Folded>
    )}
  </div>
));

/** Its content is drawn only once it is opened. */
function Folded({ summary, startsOpen, children }: { summary: ReactNode; startsOpen: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

function Summary({
  event,
  cwd,
  outcome = 'outcome' in event ? event.outcome : 'ok',
}: {
  event: StoredEvent;
  outcome?: string;
  cwd?: string;
}) {
  const subject =
    event.kind === 'call'
      ? subjectOf(event, cwd)
      : event.kind === 'decision'
        ? event.question
        : 'text' in event
          ? event.text
          : '';
  return (
    <>
      <strong>{event.kind === 'call' ? event.tool : event.kind === 'notice' ? event.topic : event.kind}</strong>
      <span className="subject">{subject.slice(0, 200)}</span>
      {outcome !== 'ok' && outcome !== 'unknown' && (
        <Badge tone={outcome === 'error' ? 'bad' : 'warn'}>{outcome}</Badge>
      )}
    </>
  );
}

function Body({ event }: { event: Props['event'] }) {
  const [wantsAll, setWantsAll] = useState(false);
  const whole = useData('event', wantsAll ? { id: event.id } : undefined).data?.event;
  return (
    <>
      <Content event={whole ?? event} />
      {event.clipped && !whole && (
        <button type="button" onClick={() => setWantsAll(true)}>
          Show all of it
        </button>
      )}
    </>
  );
}

function Content({ event }: { event: StoredEvent }) {
  switch (event.kind) {
    case 'prompt':
      return <p className="typed">{printable(event.text)}</p>;
    case 'reply':
    case 'plan':
      return <Markdown text={printable(event.text)} />;
    case 'call':
      return <CallInput event={event} />;
    case 'tasks':
      return (
        <ul>
          {event.changes.map(({ key, title, status }) => (
            <li key={key}>
              {title ?? `Task ${key}`} {status && <Badge tone={status === 'done' && 'good'}>{status}</Badge>}
            </li>
          ))}
        </ul>
      );
    case 'decision':
      return <p className="typed">{event.answer}</p>;
    default:
      return 'text' in event && event.text ? <pre className="output">{printable(event.text)}</pre> : null;
  }
}
