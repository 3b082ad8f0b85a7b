import { byteLength } from '@carryon/core';
import { Link, Redirect } from 'wouter';
import { type Data, Load, Pending, useData } from '../data.tsx';
import { HandoffNotes } from '../handoffs.tsx';
import { Badge, Command, cost, count, Doubts, Empty, Successors, Tabs, Time, to, useQuery } from '../parts.tsx';
import { Conversation } from './conversation.tsx';
import { Injections } from './injections.tsx';

export function Session({ tab }: { tab?: string }) {
  const [id] = useQuery('id');
  const { data, error, isMissing } = useData('heading', { id });
  if (isMissing) return <Absent id={id} />;
  if (!data) return <Pending error={error} />;
  const { session, title, folder, predecessor, successors, resume, doubts } = data;
  const { project } = session;
  const tabs = {
    Conversation: to.session(session.id),
    Baton: to.baton(session.id),
    'Injected by carryon': to.injections(session.id),
  };
  return (
    <>
      <title>{title}</title>
      <p className="facts">
        <Link href={to.project(project)}>← {folder || 'Its project'}</Link>
      </p>
      <h1 className="clamped">{title}</h1>
      <p className="facts">
        <Badge>{session.harness}</Badge>
        {session.branch && <span>{session.branch}</span>}
        <Time at={session.startedAt} />
        <span>{count(session.events, 'event')}</span>
        {predecessor && <Link href={to.session(predecessor, { project })}>← Carries on an earlier session</Link>}
        <Successors successors={successors} />
        <Link href={to.search({ session: session.id })}>Search it</Link>
        <Command text={resume} />
      </p>
      <Doubts doubts={doubts} />
      <Tabs label="Session" tabs={tabs} />
      {tab === 'injections' ? <Injections session={session} /> : null}
      {tab === 'baton' ? <Baton {...data} /> : null}
      {tab !== 'injections' && tab !== 'baton' && <Conversation {...data} />}
    </>
  );
}

function Baton({ session }: Data<'heading'>) {
  return (
    <Load view="baton" query={{ id: session.id }}>
      {({ text, notes }) => (
        <>
          {notes && (
            <section className="card">
              <h2>The agent's notes</h2>
              <HandoffNotes notes={notes} />
            </section>
          )}
          {text ? (
            <>
              <p>What a successor would be given now, word for word: {cost(byteLength(text))}.</p>
              <pre className="baton">{text}</pre>
            </>
          ) : (
            <Empty>Nothing was asked or edited in this session, so a successor would be told nothing.</Empty>
          )}
        </>
      )}
    </Load>
  );
}

/** A session that is not in the archive: it was removed, has only just begun, or is a colleague's. */
function Absent({ id }: { id: string }) {
  const [project] = useQuery('project');
  return (
    <Load view="absent" query={{ id, project: project || undefined }}>
      {({ shared, fate }) =>
        shared ? (
          <Shared title="A shared handoff" text={shared} />
        ) : (
          <>
            <title>No such session</title>
            <h1>This session is not in the archive</h1>
            <p role="alert" className="problem">
              {fate}
            </p>
          </>
        )
      }
    </Load>
  );
}

function Shared({ title, text }: { title: string; text: string }) {
  return (
    <>
      <title>{title}</title>
      <h1>{title}</h1>
      <p>Its session is not in this machine's archive. This is what was shared of it.</p>
      <pre className="baton">{text}</pre>
    </>
  );
}

const GONE = 'Nothing in the archive has this id now. Its session may have been forgotten, or removed for its age.';

/** Leads from an id, as a baton or a recall quotes it, to its place in its session. */
export function EventLink() {
  const [id] = useQuery('id');
  const { data, error, isMissing } = useData('event', { id });
  if (!data) return <Pending error={isMissing ? GONE : error} />;
  if (data.sessionId === undefined) return <Shared title="From your team's server" text={data.shared} />;
  return <Redirect replace href={to.session(data.sessionId, { at: data.event?.position })} />;
}
