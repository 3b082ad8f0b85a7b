import { printable, type StoredEvent } from '@carryon/core';
import { memo, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type Data, useData } from '../data.tsx';
import { Markdown } from '../markdown.tsx';
import { Badge, Time, to } from '../parts.tsx';
import { CallInput, subjectOf } from './calls.tsx';

type Props = Data<'conversation'>[number] & { isTarget: boolean; cwd?: string };

/** One event, and for a call its result. */
export const Turn = memo((props: Props) => {
  const { event, isTarget } = props;
  return (
    <div
      id={event.id}
      tabIndex={-1}
      className={`event ${event.kind} ${event.agent ? 'subagent' : ''} ${isTarget ? 'target' : ''}`}
    >
      <Inside {...props} />
    </div>
  );
});

function Inside({ event, result, isTarget, cwd }: Props) {
  switch (event.kind) {
    case 'prompt':
    case 'reply':
      return (
        <>
          <p className="facts">
            <strong>{event.agent ? 'Subagent' : { prompt: 'You', reply: 'Agent' }[event.kind]}</strong>
            <Link href={to.session(event.sessionId, event.position)}>
              <Time at={event.at} />
            </Link>
          </p>
          <Body event={event} />
        </>
      );
    case 'rewind':
      return <p className="divider">Went back to an earlier point</p>;
    case 'compaction':
      return (
        <p className="divider">{`Compacted${event.tokensBefore ? ` from ${event.tokensBefore.toLocaleString('en')} tokens` : ''}`}</p>
      );
    default:
      return (
        <Folded
          key={String(isTarget)}
          startsOpen={isTarget}
          summary={<Summary event={event} outcome={result?.outcome} cwd={cwd} />}
        >
          <Body event={event} />
          {result && <Body event={result} />}
        </Folded>
      );
  }
}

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
  const [label, subject] = headingOf(event, cwd);
  return (
    <>
      <strong>{label}</strong>
      <span className="subject">{subject.slice(0, 200)}</span>
      {outcome !== 'ok' && outcome !== 'unknown' && (
        <Badge tone={outcome === 'error' ? 'bad' : 'warn'}>{outcome}</Badge>
      )}
    </>
  );
}

function headingOf(event: StoredEvent, cwd?: string): [label: string, subject: string] {
  if (event.kind === 'call') return [event.tool, subjectOf(event, cwd)];
  if (event.kind === 'notice') return [event.topic, event.text];
  if (event.kind === 'decision') return [event.kind, event.question];
  return [event.kind, 'text' in event ? event.text : ''];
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
