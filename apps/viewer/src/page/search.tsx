import { Fragment } from 'react';
import { Link, useSearchParams } from 'wouter';
import { type Data, Pending, useData } from './data.tsx';
import { Badge, Check, Choice, count, Doubts, Empty, Field, Problems, Time, to, useProjects } from './parts.tsx';

type Hit = Data<'search'>['hits'][number];

const ROLES = { question: 'Asked', answer: 'Answer', fix: 'Fixed by' };

export function Search() {
  const [params] = useSearchParams();
  const query = Object.fromEntries(params);
  const { q = '', session, page } = query;
  const { all, harnesses = [], kinds = [], nameOf } = useProjects();
  const { data, error } = useData('search', q ? { ...query, q } : undefined);
  const number = Number(page) || 1;
  return (
    <>
      <title>{`${q} · Search`}</title>
      <h1>Search</h1>
      <div className="filters">
        <Choice name="project" label="Project" choices={all.map(({ project, name }) => [project, name])} />
        <Choice name="kind" label="Kind" choices={[...kinds]} />
        <Choice name="harness" label="Harness" choices={harnesses} />
        {session && <Choice name="session" label="Session" choices={[]} />}
        <Field name="tool" label="Tool" />
        <Field name="file" label="File" />
        <Field name="since" label="From" type="date" />
        <Field name="until" label="To" type="date" />
        <Check name="duplicates" label="Near-duplicates" />
      </div>
      {!q && <Empty>Type a question, an error message, a path or a name. "Double quotes" ask for a phrase.</Empty>}
      {q && !data && <Pending error={error} />}
      {data && (
        <>
          <Problems problems={data.warnings} />
          {data.remarks.map((remark) => (
            <p key={remark} className="remark">
              {remark}
            </p>
          ))}
          {data.hits.length === 0 && <Empty>{number > 1 ? 'There are no more.' : 'Nothing was found.'}</Empty>}
          {data.hits.length > 0 && <p className="quiet">{extentOf(data)}</p>}
          <ul className="rows">
            {data.hits.map((hit) => (
              <Found key={`${hit.project} ${hit.sessionId} ${hit.id}`} hit={hit} name={nameOf(hit.project)} />
            ))}
          </ul>
          {(number > 1 || data.hasMore) && (
            <nav aria-label="Pages" className="pager">
              <span>{number > 1 && <Link href={to.search({ ...query, page: number - 1 })}>← Previous page</Link>}</span>
              <span className="quiet">Page {number}</span>
              <span>{data.hasMore && <Link href={to.search({ ...query, page: number + 1 })}>Next page →</Link>}</span>
            </nav>
          )}
        </>
      )}
    </>
  );
}

/** A search reads only as far as it must, so the total is known on the last page alone. */
function extentOf({ hits: { length }, offset, hasMore }: Data<'search'>): string {
  if (offset === 0 && !hasMore) return count(length, 'hit');
  return `Hits ${offset + 1} to ${offset + length}${hasMore ? ', and there are more' : ` of ${offset + length}`}`;
}

function linkTo(hit: Hit & { type: 'event' }): string {
  if (!hit.isLocal) return to.event(hit.id);
  if (hit.kind === 'handoff') return to.baton(hit.sessionId);
  const words = new Set(hit.highlights.map(([start, end]) => hit.snippet.slice(start, end).toLowerCase()));
  return to.session(hit.sessionId, { at: hit.position, mark: [...words].join(' ') });
}

function Found({ hit, name }: { hit: Hit; name?: string }) {
  if (hit.type === 'entry') {
    const isCurrent = hit.status === 'active';
    return (
      <li>
        <Link href={to.project(hit.project, hit.kind === 'plan' ? 'plans' : 'knowledge', { id: hit.id })}>
          {hit.title}
        </Link>
        <time>{hit.updated}</time>
        <Snippet {...hit} />
        <p className="facts">
          <Badge tone="good">{hit.kind}</Badge>
          {!isCurrent && <Badge tone="warn">{hit.status}</Badge>}
          {hit.label && <span>{hit.label}</span>}
          <span>{hit.id.startsWith('global:') ? 'every project' : name}</span>
        </p>
      </li>
    );
  }
  const { counterpart, duplicates } = hit;
  return (
    <li>
      <Link href={linkTo(hit)}>{hit.title ?? hit.sessionId}</Link>
      <Time at={hit.at} />
      <Snippet {...hit} />
      {counterpart && (
        <p className="counterpart">
          <Link href={to.event(counterpart.id)}>{ROLES[counterpart.role]}</Link> {counterpart.snippet}
        </p>
      )}
      <Doubts doubts={hit.doubts} />
      <p className="facts">
        <Badge>{hit.tool ? `${hit.tool} ${hit.kind}` : hit.kind}</Badge>
        {hit.label && <span>{hit.label}</span>}
        {hit.author && <span>shared by {hit.author}</span>}
        <span>{name}</span>
        {duplicates.length > 0 && (
          <Link
            href={to.search({
              ...Object.fromEntries(new URLSearchParams(location.search)),
              page: '',
              duplicates: 'yes',
            })}
          >
            and {count(duplicates.length, 'near-duplicate')}
          </Link>
        )}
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
