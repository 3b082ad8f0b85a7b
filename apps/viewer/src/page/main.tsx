import { type FormEvent, useEffect, useRef } from 'react';
import { createRoot } from 'react-dom/client';
import { Link, Route, Router, Switch, useLocation, useRoute } from 'wouter';
import { BASE, queryString } from './data.tsx';
import { Empty, useQuery } from './parts.tsx';
import { Project, Projects } from './projects.tsx';
import { Search } from './search.tsx';
import { EventLink, Session } from './session/session.tsx';

function SearchBox() {
  const [path, navigate] = useLocation();
  const [query] = useQuery('q');
  const [, within] = useRoute('/project/:project/*?');
  const box = useRef<HTMLInputElement>(null);

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      box.current?.select();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    const filters =
      path === '/search' ? Object.fromEntries(new URLSearchParams(location.search)) : { project: within?.project };
    navigate(`/search${queryString({ ...filters, q: box.current?.value.trim() })}`);
  }

  return (
    <search>
      <form onSubmit={onSubmit}>
        <input
          key={query}
          ref={box}
          type="search"
          aria-label="Search"
          placeholder="Search sessions and notes (press /)"
          defaultValue={query}
        />
      </form>
    </search>
  );
}

function App() {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  // As after a real navigation, the keyboard goes on from the top of the new view.
  useEffect(() => {
    if (path) main.current?.focus();
  }, [path]);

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
          <Route path="/" component={Projects} />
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
