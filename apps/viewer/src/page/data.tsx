import type { ReactNode } from 'react';
import useSWR from 'swr';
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

async function load(url: string) {
  const response = await fetch(url).catch(() => undefined);
  if (!response || response.status === 403)
    throw new Error('The viewer has stopped. Run `carryon ui` again, and use the address that it prints.');
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** With no `query`, nothing is asked. */
export function useData<View extends Name>(view: View, query: Query<View> | undefined) {
  return useSWR<Data<View>, Error>(query ? `${BASE}/data/${view}${queryString(query)}` : null, load, {
    shouldRetryOnError: false,
  });
}

export function Load<View extends Name>(props: {
  view: View;
  query: Query<View>;
  children(data: Data<View>): ReactNode;
}) {
  const { data, error } = useData(props.view, props.query);
  if (data !== undefined) return props.children(data);
  return error ? (
    <p role="alert" className="problem">
      {error.message}
    </p>
  ) : (
    <p role="status" className="loading">
      Loading…
    </p>
  );
}
