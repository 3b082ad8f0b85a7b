import type { ReactNode } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import { queryString } from './data.tsx';

/** Every view's address. Ids go in the query, where they can hold any character. */
export const to = {
  project: (project: string, tab = '', query = {}) => `/project/${project}${tab && `/${tab}`}${queryString(query)}`,
  session: (id: string, at?: number) => `/session${queryString({ id, at })}`,
  injections: (id: string) => `/session/injections${queryString({ id })}`,
  event: (id: string) => `/event${queryString({ id })}`,
};

export const folderName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? 'No folder';
export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
/** Four bytes to a token is the usual rough figure for English and code. */
export const cost = (bytes: number) => `${count(bytes, 'byte')}, about ${count(Math.round(bytes / 4), 'token')}`;

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Time({ at }: { at: string }) {
  return <time dateTime={at}>{MOMENT.format(new Date(at))}</time>;
}

export function Badge({ tone, children }: { tone?: 'good' | 'bad' | 'warn' | false; children: ReactNode }) {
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

/** A value in the address's query, so that a filtered view has a link too. */
export function useQuery(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string) =>
    setParams((before) => queryString({ ...Object.fromEntries(before), [name]: value }).slice(1), { replace: true });
  return [params.get(name) ?? '', set];
}

/** `choices` are values, or pairs of a value and its label. */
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
      <input type={type} defaultValue={value} onChange={({ target }) => set(target.value)} />
    </label>
  );
}

const ROWS = 200;

/** The first rows of a long list, and a button for more. */
export function Rows<Item>({ items, children }: { items: Item[]; children(item: Item): ReactNode }) {
  const [rows, setRows] = useQuery('rows');
  const shown = Number(rows) || ROWS;
  return (
    <>
      <ul className="rows">{items.slice(0, shown).map(children)}</ul>
      {items.length > shown && (
        <button type="button" onClick={() => setRows(String(shown + ROWS))}>
          Show more ({items.length - shown} left)
        </button>
      )}
    </>
  );
}
