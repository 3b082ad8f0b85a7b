import { shortId } from '@carryon/core';
import { type ReactNode, useState } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import { type Data, queryString, useData } from './data.tsx';
import { useUnfolded } from './place.ts';

/** Every view's address. Ids go in the query, where they can hold any character. */
export const to = {
  project: (project: string, tab = '', query = {}) => `/project/${project}${tab && `/${tab}`}${queryString(query)}`,
  session: (id: string, query = {}) => `/session${queryString({ id, ...query })}`,
  baton: (id: string) => `/session/baton${queryString({ id })}`,
  injections: (id: string) => `/session/injections${queryString({ id })}`,
  event: (id: string) => `/event${queryString({ id })}`,
  file: (project: string, path: string) => to.project(project, 'files', { path }),
  /** An entry's id has a folder in it, and a plan's has none. */
  knowledge: (project: string, id: string) => to.project(project, id.includes('/') ? 'knowledge' : 'plans', { id }),
  search: (query: object) => `/search${queryString(query)}`,
};

export const isKnowledgeId = (id: string) => /^(?:personal|team|global):/.test(id);

/** Every project, and the name of each by its id. */
export function useProjects() {
  const { data, error } = useData('projects', {});
  const all = data ? [...data.projects, ...data.others] : [];
  return { ...data, all, error, nameOf: (id: string) => all.find(({ project }) => project === id)?.name };
}

export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
/** Four bytes to a token is the usual rough figure for English and code. */
export const cost = (bytes: number) => `${count(bytes, 'byte')}, about ${count(Math.round(bytes / 4), 'token')}`;

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Time({ at }: { at: string }) {
  return <time dateTime={at}>{MOMENT.format(new Date(at))}</time>;
}

export function Badge({ tone, children }: { tone?: 'good' | 'bad' | 'warn' | 'relay' | false; children: ReactNode }) {
  return <span className={`badge ${tone || ''}`}>{children}</span>;
}

export function Empty({ children }: { children: ReactNode }) {
  return <p className="empty">{children}</p>;
}

export function Problems({ problems }: { problems: string[] }) {
  return problems.map((problem) => (
    <p key={problem} className="problem">
      {problem}
    </p>
  ));
}

/** Why not to trust what they stand beside. */
export function Doubts({ doubts }: { doubts: string[] }) {
  return doubts.map((doubt) => (
    <p key={doubt} className="doubt">
      {doubt}
    </p>
  ));
}

/** Where several have taken over from one session, each is named. */
export function Successors({ successors }: Pick<Data<'heading'>, 'successors'>) {
  return successors.map(({ id, title }) => (
    <Link key={id} href={to.session(id)}>
      Carried on in {successors.length > 1 ? [shortId(id), title].filter(Boolean).join(': ') : 'a later session'} →
    </Link>
  ));
}

/** A line of a digest or of a handoff's notes keeps its backticks, and no other Markdown. */
export const withCode = (line: string) =>
  line.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

export function Tabs({ label, tabs }: { label: string; tabs: Record<string, string> }) {
  const [path] = useLocation();
  const current = Object.values(tabs).findLast((href) => path.startsWith(href.replace(/\?.*/, '')));
  return (
    <nav aria-label={label} className="tabs">
      {Object.entries(tabs).map(([name, href]) => (
        <Link key={name} href={href} aria-current={href === current ? 'page' : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}

/** Its content is drawn only once it is opened. */
export function Folded(props: { name: string; summary: ReactNode; startsOpen?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useUnfolded(props.name, props.startsOpen);
  return (
    <details className="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{props.summary}</summary>
      {isOpen && props.children}
    </details>
  );
}

/** A command to paste into a terminal. */
export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <span className="command">
      <code>{text}</code>
      <button type="button" onClick={copy} aria-live="polite">
        {copied === text ? 'Copied' : 'Copy'}
      </button>
    </span>
  );
}

/** A value in the address's query, so that a filtered view has a link too. A change leads back to the first page. */
export function useQuery(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string) =>
    setParams((before) => queryString({ ...Object.fromEntries(before), page: '', [name]: value }).slice(1), {
      replace: true,
    });
  return [params.get(name) ?? '', set];
}

/** `choices` are values, or pairs of a value and its label. The value that applies is among them in any case. */
export function Choice({
  name,
  label,
  choices,
}: {
  name: string;
  label: string;
  choices: (string | undefined | [string, string])[];
}) {
  const [value, set] = useQuery(name);
  const options = new Map(choices.flatMap((each) => (typeof each === 'string' ? [[each, each]] : each ? [each] : [])));
  if (value && !options.has(value)) options.set(value, value);
  return (
    <label>
      {label}
      <select value={value} onChange={({ target }) => set(target.value)}>
        <option value="">All</option>
        {[...options].map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Field({ name, label, type = 'search' }: { name: string; label: string; type?: string }) {
  const [value, set] = useQuery(name);
  return (
    <label>
      {label}
      <input type={type} name={name} value={value} onChange={({ target }) => set(target.value)} />
    </label>
  );
}

export function Check({ name, label }: { name: string; label: string }) {
  const [value, set] = useQuery(name);
  return (
    <label className="check">
      <input type="checkbox" checked={value !== ''} onChange={({ target }) => set(target.checked ? 'yes' : '')} />
      {label}
    </label>
  );
}

const ROWS = 200;

/** The first rows of a long list, and a button for more. `none` is said if filters have left none. */
export function Rows<Item>({
  items,
  none,
  children,
}: {
  items: Item[];
  none?: string;
  children(item: Item): ReactNode;
}) {
  const [rows, setRows] = useQuery('rows');
  const shown = Number(rows) || ROWS;
  return (
    <>
      {items.length === 0 && none && <Empty>{none}</Empty>}
      <ul className="rows">{items.slice(0, shown).map(children)}</ul>
      {items.length > shown && (
        <button type="button" onClick={() => setRows(String(shown + ROWS))}>
          Show more ({items.length - shown} left)
        </button>
      )}
    </>
  );
}
