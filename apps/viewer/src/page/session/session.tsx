import { useEffect } from 'react';
import { Link, Redirect } from 'wouter';
import { type Data, Load } from '../data.tsx';
import { Badge, count, folderName, Tabs, Time, to, useQuery } from '../parts.tsx';
import { ContextChart } from './chart.tsx';
import { Turn } from './events.tsx';
import { Injections } from './injections.tsx';
import { Outline } from './outline.tsx';

export function Session({ tab }: { tab?: string }) {
  const [id] = useQuery('id');
  return (
    <Load view="session" query={{ id }}>
      {(data) => {
        const { session, relays } = data;
        return (
          <>
            <title>{session.title ?? 'Session'}</title>
            <Link href={to.project(session.project)} className="quiet">
              ← {folderName(session.worktree)}
            </Link>
            <h1 className="clamped">{session.title || session.id}</h1>
            <p className="facts">
              <Badge>{session.harness}</Badge>
              {session.branch && <span>{session.branch}</span>}
              <Time at={session.startedAt} />
              <span>{count(session.events, 'event')}</span>
              <code>{session.id}</code>
              {relays.map(({ from, to: next }) => (
                <Link key={from + next} href={to.session(from === session.id ? next : from)}>
                  {from === session.id ? 'Carried on in a later session →' : '← Carries on an earlier session'}
                </Link>
              ))}
            </p>
            <Tabs
              label="Session"
              tabs={{ Conversation: to.session(session.id), 'Injected by carryon': to.injections(session.id) }}
            />
            {tab === 'injections' ? <Injections session={session} /> : <Conversation {...data} />}
          </>
        );
      }}
    </Load>
  );
}

function Conversation(data: Data<'session'>) {
  const { session, stretch: length } = data;
  const at = Math.min(session.events, Math.max(0, Math.trunc(Number(useQuery('at')[0])) || 0));
  const stretch = Math.floor(Math.max(0, at - 1) / length);
  const first = stretch * length + 1;
  const last = Math.min(session.events, (stretch + 1) * length);
  const pager = (label: string) =>
    session.events > length && (
      <nav aria-label={label} className="pager">
        <span>{first > 1 && <Link href={to.session(session.id, first - length)}>← Earlier</Link>}</span>
        <span className="quiet">
          Events {first.toLocaleString('en')} to {last.toLocaleString('en')}
        </span>
        <span>
          {last < session.events && (
            <>
              <Link href={to.session(session.id, last + 1)}>Later →</Link> ·{' '}
              <Link href={to.session(session.id, session.events)}>End</Link>
            </>
          )}
        </span>
      </nav>
    );
  return (
    <>
      <ContextChart {...data} shown={[first, last]} />
      <div className="columns">
        <div>
          {pager('Events, above')}
          <Load view="conversation" query={{ id: session.id, stretch }}>
            {(turns) => <Turns turns={turns} at={at} cwd={session.cwd} />}
          </Load>
          {pager('Events, below')}
        </div>
        <Outline {...data} shown={[first, last]} />
      </div>
    </>
  );
}

function Turns({ turns, at, cwd }: { turns: Data<'conversation'>; at: number; cwd?: string }) {
  const target =
    at > 0 ? turns.find(({ event, result }) => event.position === at || result?.position === at)?.event.id : undefined;
  useEffect(() => {
    const element = target && document.getElementById(target);
    if (!element) return;
    element.focus({ preventScroll: true });
    element.scrollIntoView();
  }, [target]);
  return turns.map((turn) => <Turn key={turn.event.id} {...turn} isTarget={turn.event.id === target} cwd={cwd} />);
}

/** Leads from an id, as a baton or a recall quotes it, to its place in its session. */
export function EventLink() {
  const [id] = useQuery('id');
  return (
    <Load view="event" query={{ id }}>
      {({ sessionId, event }) => <Redirect replace href={to.session(sessionId, event?.position)} />}
    </Load>
  );
}
