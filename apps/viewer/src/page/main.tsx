import { type FormEvent, useEffect, useRef } from 'react';
import { createRoot } from 'react-dom/client';
import { Link, Route, Router, Switch, useLocation, useRoute, useSearch } from 'wouter';
import { BASE } from './data.tsx';
import { Home } from './home.tsx';
import { Empty, to, useQuery } from './parts.tsx';
import { keepPlace } from './place.ts';
import { Project } from './project.tsx';
import { Search } from './search.tsx';
import { EventLink, Session } from './session/session.tsx';
import { useKey } from './shortcut.ts';

function SearchBox() {
  const [path, navigate] = useLocation();
  const [query] = useQuery('q');
  const [, within] = useRoute('/project/:project/*?');
  const box = useRef<HTMLInputElement>(null);

  const address = `${path}?${useSearch()}`;
  useKey('/', () => box.current?.select());
  // What was typed and never sent must not stay beside a view that it does not apply to.
  useEffect(() => {
    if (address && box.current) box.current.value = query;
  }, [address, query]);

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    const filters =
      path === '/search' ? Object.fromEntries(new URLSearchParams(location.search)) : { project: within?.project };
    navigate(to.search({ ...filters, page: '', q: box.current?.value.trim() }));
  }

  return (
    <search>
      <form onSubmit={onSubmit}>
        <input ref={box} type="search" aria-label="Search" placeholder="Search (press /)" />
      </form>
    </search>
  );
}

function App() {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  // As after a real navigation, the keyboard goes on from the top of the new view.
  useEffect(() => {
    if (path) main.current?.focus({ preventScroll: true });
  }, [path]);
  useEffect(() => {
    if (main.current) keepPlace(main.current);
  }, []);

  return (
    <>
      <header className="top">
        <Link href="/" className="brand">
          carryon
        </Link>
        <SearchBox />
      </header>
      <main ref={main} tabIndex={-1}>
        <Switch>
          <Route path="/" component={Home} />
          <Route path="/search" component={Search} />
          <Route path="/project/:project/:tab?">{({ project, tab }) => <Project project={project} tab={tab} />}</Route>
          <Route path="/session/:tab?">{({ tab }) => <Session tab={tab} />}</Route>
          <Route path="/event" component={EventLink} />
          <Route>
            <Empty>There is no such page.</Empty>
          </Route>
        </Switch>
      </main>
    </>
  );
}

createRoot(document.getElementById('root') ?? document.body).render(
  <Router base={BASE}>
    <App />
  </Router>,
);
