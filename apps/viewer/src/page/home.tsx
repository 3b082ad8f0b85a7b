import { Fragment } from 'react';
import { Link } from 'wouter';
import { type Data, Load, Pending } from './data.tsx';
import {
  Badge,
  Command,
  count,
  Doubts,
  Problems,
  Successors,
  Time,
  to,
  useProjects,
  useQuery,
  withCode,
} from './parts.tsx';

const AT_FIRST = 8;
const MOST_SHOWN = 200;
const MOST_DONE = 3;

export function Home() {
  const { all, projects, here, error, nameOf } = useProjects();
  if (!projects) return <Pending error={error} />;
  return (
    <div className="columns home">
      <title>carryon</title>
      <nav aria-label="Projects" className="aside">
        <h2>Projects</h2>
        <ul className="rows">
          {all.map(({ project, name, worktree, sessions, prompts }) => (
            <li key={project}>
              <Link href={to.project(project)} title={worktree}>
                {name}
              </Link>
              <p className="facts">
                {project === here?.project && <Badge>here</Badge>}
                <span>{sessions > 0 ? count(sessions, 'session') : 'No sessions yet'}</span>
                {sessions > 0 && <span>{count(prompts, 'prompt')}</span>}
              </p>
            </li>
          ))}
        </ul>
      </nav>
      <div>{projects.length > 0 ? <Recent nameOf={nameOf} /> : <Welcome />}</div>
    </div>
  );
}

function Welcome() {
  return (
    <>
      <h1>The archive is empty</h1>
      <div className="card">
        <p>Read the sessions that your agents have already had:</p>
        <Command text="carryon ingest" />
        <p>Have new ones recorded as they happen, and carried on after a compaction or a crash:</p>
        <Command text="carryon install" />
        <p className="quiet">Then come back to this page.</p>
      </div>
    </>
  );
}

function Recent({ nameOf }: { nameOf(project: string): string | undefined }) {
  const [rows, setRows] = useQuery('rows');
  const limit = Math.min(MOST_SHOWN, Number(rows) || AT_FIRST);
  return (
    <>
      <h1>Recent work</h1>
      <Load view="recent" query={{ limit }}>
        {({ work, hasMore, rejected }) => (
          <>
            {work.map((each) => (
              <Work key={each.id} {...each} name={nameOf(each.project)} />
            ))}
            <Problems problems={rejected} />
            {hasMore && limit < MOST_SHOWN && (
              <button type="button" onClick={() => setRows(String(limit + AT_FIRST))}>
                Show earlier work
              </button>
            )}
          </>
        )}
      </Load>
    </>
  );
}

function Work(work: Data<'recent'>['work'][number] & { name?: string }) {
  const { id, title, at, project, name, harness, branch, requests = [], done = [], decisions, successors } = work;
  const last = requests.at(-1);
  const [open, next] = [work.open ?? [], [work.next ?? []].flat()];
  // What was left open is the successor's now.
  const isHandedOn = successors.length > 0;
  const parts = {
    'Last asked': last && requests.length > 1 ? [last.text] : [],
    Outcome: [last?.outcome ?? work.lastWord ?? []].flat(),
    Done: done.slice(-MOST_DONE),
    Decided: decisions,
    ...(isHandedOn ? { 'Handed on': [...open, ...next] } : { 'Still open': open, Next: next }),
  };
  return (
    <article className="card work">
      <h2>
        <Link href={to.session(id)} className="clamped">
          {title}
        </Link>
      </h2>
      <p className="facts">
        <Link href={to.project(project)}>{name}</Link>
        <Badge>{harness}</Badge>
        {branch && <span>{branch}</span>}
        <Time at={at} />
      </p>
      <Doubts doubts={work.doubts} />
      <dl className="pairs">
        {Object.entries(parts).map(([label, lines]) => (
          <Fragment key={label}>
            {lines.length > 0 && <dt className={label === 'Still open' ? 'warn' : undefined}>{label}</dt>}
            {lines.map((line, index) => (
              <dd key={index}>{withCode(line)}</dd>
            ))}
          </Fragment>
        ))}
      </dl>
      <p className="facts">
        <Successors successors={successors} />
        <Command text={work.resume} />
      </p>
    </article>
  );
}
