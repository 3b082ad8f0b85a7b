import { Link } from 'wouter';
import { type Data, Load } from './data.tsx';
import { count, Doubts, Empty, Field, Rows, Time, to, useQuery } from './parts.tsx';
import { CallInput, Whole } from './session/content.tsx';

const AT_FIRST = 20;

export function Files({ project }: { project: string }) {
  const [path] = useQuery('path');
  const [words] = useQuery('name');
  if (path) return <File project={project} path={path} />;
  return (
    <Load view="files" query={{ project }}>
      {(files) =>
        files.length === 0 ? (
          <Empty>No session has edited a file here.</Empty>
        ) : (
          <>
            <div className="filters">
              <Field name="name" label="Path" />
            </div>
            <Rows
              items={files.filter((file) => file.path.toLowerCase().includes(words.toLowerCase()))}
              none="None of the files that were changed lately matches."
            >
              {(file) => (
                <li key={file.path}>
                  <Link href={to.file(project, file.path)}>{file.path}</Link>
                  <Time at={file.at} />
                  <p className="facts">
                    <span>{count(file.changes, 'change')}</span>
                    {file.request && <span className="clipped">Last for: {file.request}</span>}
                  </p>
                </li>
              )}
            </Rows>
            {words && <Link href={to.file(project, words)}>All changes to a file whose path ends in “{words}”</Link>}
          </>
        )
      }
    </Load>
  );
}

function File({ project, path }: { project: string; path: string }) {
  const [rows, setRows] = useQuery('rows');
  const limit = Number(rows) || AT_FIRST;
  return (
    <article>
      <h2>
        <code>{path}</code>
      </h2>
      <Load view="file" query={{ project, path, limit }}>
        {({ changes, hasMore }) => (
          <>
            {changes.length === 0 && <Empty>No edit to this file is on record.</Empty>}
            {changes.map((change) => (
              <Change key={change.sessionId + change.request?.id} {...change} path={path} />
            ))}
            {hasMore && (
              <button type="button" onClick={() => setRows(String(limit + AT_FIRST))}>
                Show earlier changes
              </button>
            )}
          </>
        )}
      </Load>
    </article>
  );
}

function Change({ sessionId, at, request, doubts, edits, path }: Data<'file'>['changes'][number] & { path: string }) {
  return (
    <section className="card">
      <h3>{request ? <Link href={to.event(request.id)}>{request.text}</Link> : 'With no request on record'}</h3>
      <p className="facts">
        <Time at={at} />
        <Link href={to.session(sessionId)}>The session</Link>
      </p>
      <Doubts doubts={doubts} />
      {edits.map(({ turn, reason }, index) => (
        <div key={turn.event.id} className="edit">
          {reason && reason !== edits[index - 1]?.reason && <blockquote>{reason}</blockquote>}
          <p className="facts">
            <Link href={to.session(sessionId, { at: turn.event.position })}>
              {turn.event.kind === 'call' && turn.event.tool} at event {turn.event.position}
            </Link>
            {turn.subject !== path && <code>{turn.subject}</code>}
            {turn.diff?.isEverywhere && <span>replaces every occurrence</span>}
          </p>
          <Whole turn={turn}>{(shown) => <CallInput turn={shown} />}</Whole>
        </div>
      ))}
    </section>
  );
}
