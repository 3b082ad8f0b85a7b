import { Fragment } from 'react';
import { Link, useSearchParams } from 'wouter';
import { type Data, useData } from './data.tsx';
import { Badge, Choice, count, Empty, Field, folderName, Problems, Time, to } from './parts.tsx';

type Hit = Data<'search'>['hits'][number];

export function Search() {
  const [params] = useSearchParams();
  const q = params.get('q') ?? '';
  const { projects = [], harnesses = [], kinds = [] } = useData('projects', {}).data ?? {};
  const { data, error } = useData('search', q ? { ...Object.fromEntries(params), q } : undefined);
  return (
    <>
      <title>{`${q} · Search`}</title>
      <h1>Search</h1>
      <div className="filters">
        <Choice
          name="project"
          label="Project"
          choices={projects.map(({ project, worktree }) => [project, folderName(worktree)])}
        />
        <Choice name="kind" label="Kind" choices={[...kinds]} />
        <Choice name="harness" label="Harness" choices={harnesses} />
        <Field name="since" label="From" type="date" />
        <Field name="until" label="To" type="date" />
      </div>
      <Problems problems={error ? [error.message] : (data?.warnings ?? [])} />
      {!q && <Empty>Type a question, an error message, a path or a name. "Double quotes" ask for a phrase.</Empty>}
      {data?.remarks.map((remark) => (
        <p key={remark}>{remark}</p>
      ))}
      {data?.hits.length === 0 && <Empty>Nothing was found.</Empty>}
      <ul className="rows">
        {data?.hits.map((hit) => (
          <Found key={`${hit.sessionId} ${hit.id}`} hit={hit} />
        ))}
      </ul>
    </>
  );
}

function Found({ hit }: { hit: Hit }) {
  if (hit.type === 'entry') {
    return (
      <li>
        <Link href={to.project(hit.project, hit.kind === 'plan' ? 'plans' : 'knowledge', { id: hit.id })}>
          {hit.title}
        </Link>
        <time>{hit.updated}</time>
        <Snippet {...hit} />
        <p className="facts">
          <Badge tone="good">{hit.kind}</Badge>
          <span>{hit.status}</span>
        </p>
      </li>
    );
  }
  return (
    <li>
      <Link href={to.session(hit.sessionId, hit.position)}>{hit.title || hit.sessionId}</Link>
      <Time at={hit.at} />
      <Snippet {...hit} />
      {hit.notes.map((note) => (
        <p key={note} className="facts">
          {note}
        </p>
      ))}
      <p className="facts">
        <Badge>{hit.tool ? `${hit.tool} ${hit.kind}` : hit.kind}</Badge>
        {hit.weak && <span>weak match</span>}
        <span>{folderName(hit.worktree)}</span>
        {hit.duplicates.length > 0 && <span>and {count(hit.duplicates.length, 'near-duplicate')}</span>}
      </p>
    </li>
  );
}

function Snippet({ snippet, highlights }: Pick<Hit, 'snippet' | 'highlights'>) {
  return (
    <p>
      {highlights.map(([start, end], index) => (
        <Fragment key={start}>
          {snippet.slice(highlights[index - 1]?.[1] ?? 0, start)}
          <mark>{snippet.slice(start, end)}</mark>
        </Fragment>
      ))}
      {snippet.slice(highlights.at(-1)?.[1] ?? 0)}
    </p>
  );
}
