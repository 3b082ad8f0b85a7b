import { type ReactNode, useEffect, useState } from 'react';
import type * as z from 'zod';
import type { VIEWS } from '../server/views/index.ts';

type Name = keyof typeof VIEWS;
type Query<View extends Name> = z.infer<(typeof VIEWS)[View]['query']>;
export type Data<View extends Name> = Awaited<ReturnType<(typeof VIEWS)[View]['answer']>>;

/** The run's token, with which every path begins. */
export const BASE = `/${location.pathname.split('/')[1]}`;

/** Without the fields that are empty. */
export function queryString(fields: object): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

interface Answer<T> {
  data?: T;
  error?: string;
  /** What was asked for is not there, or no longer. */
  isMissing?: boolean;
}

const STOPPED = 'The viewer has stopped. Run `carryon ui` again, and use the address that it prints.';
/** What is on the page may have been forgotten or masked meanwhile, in a terminal. */
const OCCASIONS = ['pushState', 'popstate', 'focus'];

async function load<T>(url: string, signal: AbortSignal): Promise<Answer<T>> {
  try {
    const response = await fetch(url, { signal });
    if (response.status === 403) return { error: STOPPED };
    const body = await response.json();
    return response.ok ? { data: body } : { error: body.error, isMissing: response.status === 404 };
  } catch {
    return { error: STOPPED };
  }
}

/** Nothing is kept once it has left the page. With no `query`, nothing is asked. */
export function useData<View extends Name>(view: View, query: Query<View> | undefined): Answer<Data<View>> {
  const url = query && `${BASE}/data/${view}${queryString(query)}`;
  const [last, setLast] = useState<{ url: string; answer: Answer<Data<View>> }>();
  useEffect(() => {
    if (!url) return;
    let asking: AbortController | undefined;
    let timer: number | undefined;
    const ask = async () => {
      asking?.abort();
      asking = new AbortController();
      const { signal } = asking;
      const answer = await load<Data<View>>(url, signal);
      if (!signal.aborted) setLast({ url, answer });
    };
    // After the page has changed, so that what leaves it with this navigation is not asked for.
    const askAgain = () => {
      clearTimeout(timer);
      timer = window.setTimeout(ask, 20);
    };
    void ask();
    for (const name of OCCASIONS) addEventListener(name, askAgain);
    return () => {
      for (const name of OCCASIONS) removeEventListener(name, askAgain);
      clearTimeout(timer);
      asking?.abort();
      setLast(undefined);
    };
  }, [url]);
  return last && last.url === url ? last.answer : {};
}

export function Pending({ error }: { error?: string }) {
  return error ? (
    <p role="alert" className="problem">
      {error}
    </p>
  ) : (
    <p role="status" className="loading">
      Loading…
    </p>
  );
}

export function Load<View extends Name>(props: {
  view: View;
  query: Query<View>;
  children(data: Data<View>): ReactNode;
}) {
  const { data, error } = useData(props.view, props.query);
  return data === undefined ? <Pending error={error} /> : props.children(data);
}
