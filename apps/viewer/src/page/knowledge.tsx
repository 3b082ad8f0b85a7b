import { useCallback } from 'react';
import { Link } from 'wouter';
import { type Data, Load } from './data.tsx';
import { isOnTheWeb, Markdown, WebLink } from './markdown.tsx';
import { Badge, Choice, count, Empty, Field, isKnowledgeId, Problems, Rows, to, useQuery } from './parts.tsx';

type Heading = Data<'knowledge'>['entries'][number];
const entryLink = (project: string, id: string) => to.project(project, 'knowledge', { id });
const MOST_FINDINGS = 200;

export function Knowledge({ project }: { project: string }) {
  const [id] = useQuery('id');
  const [words] = useQuery('title');
  const [kind] = useQuery('kind');
  const [scope] = useQuery('scope');
  const [tag] = useQuery('tag');
  if (id)
    return (
      <Load view="entry" query={{ project, id }}>
        {(data) => <Entry project={project} {...data} />}
      </Load>
    );
  const isWanted = (entry: Heading) =>
    entry.title.toLowerCase().includes(words.toLowerCase()) &&
    (!kind || entry.kind === kind) &&
    (!scope || entry.scope === scope) &&
    (!tag || entry.tags.includes(tag));
  return (
    <Load view="knowledge" query={{ project }}>
      {({ entries, findings, problems }) => (
        <>
          <Problems problems={problems} />
          {entries.length === 0 ? (
            <Empty>
              Nothing is recorded yet. <code>carryon note new</code> or <code>/carryon:record</code> writes an entry.
            </Empty>
          ) : (
            <div className="filters">
              <Field name="title" label="Title" />
              <Choice name="kind" label="Kind" choices={entries.map((each) => each.kind)} />
              <Choice name="scope" label="Scope" choices={entries.map((each) => each.scope)} />
              <Choice name="tag" label="Tag" choices={entries.flatMap((each) => each.tags).sort()} />
            </div>
          )}
          <Findings project={project} findings={findings} />
          <Rows items={entries.filter(isWanted)} none={entries.length > 0 ? 'No entry matches.' : undefined}>
            {(entry) => (
              <li key={entry.id}>
                <Link href={entryLink(project, entry.id)}>{entry.title}</Link>
                <time>{entry.updated}</time>
                <Facts project={project} entry={entry} />
              </li>
            )}
          </Rows>
        </>
      )}
    </Load>
  );
}

function Facts({ project, entry }: { project: string; entry: Heading | Data<'entry'>['entry'] }) {
  const { kind, number, pinned, status, scope, tags } = entry;
  return (
    <p className="facts">
      <Badge>{number === undefined ? kind : `ADR-${number}`}</Badge>
      {pinned && <Badge tone="relay">pinned</Badge>}
      <Badge tone={status === 'active' ? 'good' : 'warn'}>{status}</Badge>
      <span>{scope}</span>
      {tags.map((tag) => (
        <Link key={tag} href={to.project(project, 'knowledge', { tag })}>
          #{tag}
        </Link>
      ))}
    </p>
  );
}

function Findings({
  project,
  findings,
  open,
}: {
  project: string;
  findings: Data<'knowledge'>['findings'];
  open?: boolean;
}) {
  if (findings.length === 0) return null;
  return (
    <details className="card" open={open}>
      <summary>Review: {count(findings.length, 'finding')}</summary>
      <ul>
        {findings.slice(0, MOST_FINDINGS).map(({ type, subject, detail }) => (
          <li key={type + subject + detail}>
            <Badge tone="warn">{type.replaceAll('-', ' ')}</Badge>{' '}
            {!open && (isKnowledgeId(subject) ? <Link href={entryLink(project, subject)}>{subject}</Link> : subject)}{' '}
            {detail}
          </li>
        ))}
        {findings.length > MOST_FINDINGS && (
          <li>
            <code>carryon note review --json</code> lists them all.
          </li>
        )}
      </ul>
    </details>
  );
}

function Entry({ project, entry, linked, targets, findings, problems }: Data<'entry'> & { project: string }) {
  /** The engine says where each link leads. Markdown gives a target with its spaces and accents encoded. */
  const entryAt = useCallback(
    (target: string) => targets.find(([written]) => written === target || encodeURI(written) === target)?.[1],
    [targets],
  );
  const resolve = useCallback(
    (target: string) => {
      const id = entryAt(target);
      if (id) return entryLink(project, id);
      return isKnowledgeId(target) && !target.includes('/')
        ? to.knowledge(project, target.replace(/#.*/, ''))
        : undefined;
    },
    [project, entryAt],
  );
  const successor = linked.find(({ id }) => id === entryAt(entry.supersededBy ?? ''));
  return (
    <article>
      <Problems problems={problems} />
      <h2>{entry.title}</h2>
      <Facts project={project} entry={entry} />
      <p className="facts">
        <span>Updated {entry.updated}</span>
        {entry.author && <span>{entry.author}</span>}
        {entry.model && <span>written by {entry.model}</span>}
        {entry.session && <Link href={to.session(entry.session, { project })}>The session that it came from</Link>}
      </p>
      {entry.supersededBy && (
        <p className="remark">
          Superseded by{' '}
          {successor ? <Link href={entryLink(project, successor.id)}>{successor.title}</Link> : entry.supersededBy}
        </p>
      )}
      <Findings project={project} findings={findings} open />
      <Markdown text={entry.body} title={entry.title} resolve={resolve} />
      <dl className="card">
        {linked.length > 0 && <dt>Linked entries</dt>}
        {linked.map(({ id, title }) => (
          <dd key={id}>
            <Link href={entryLink(project, id)}>{title}</Link>
          </dd>
        ))}
        {entry.ref?.length ? <dt>Cites</dt> : null}
        {entry.ref?.map((ref) => (
          <dd key={ref}>
            {isOnTheWeb(ref) ? (
              <WebLink href={ref}>{ref}</WebLink>
            ) : (
              <Link href={resolve(ref) ?? to.file(project, ref.replace(/#.*|:\d+(?:[-:]\d+)?$/, ''))}>
                <code>{ref}</code>
              </Link>
            )}
          </dd>
        ))}
        <dt>File</dt>
        <dd>
          <code>{entry.path}</code>
        </dd>
      </dl>
    </article>
  );
}
