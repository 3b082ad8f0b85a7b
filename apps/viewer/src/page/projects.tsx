import type { ComponentType } from 'react';
import { Link } from 'wouter';
import { type Data, Load } from './data.tsx';
import { Handoffs } from './handoffs.tsx';
import { Knowledge } from './knowledge.tsx';
import { Badge, Choice, count, Empty, Field, folderName, Rows, Tabs, Time, to, useQuery } from './parts.tsx';
import { Plans } from './plans.tsx';
import { Autopilot, Shield } from './reports.tsx';

export function Projects() {
  return (
    <Load view="projects" query={{}}>
      {({ projects, here }) => (
        <>
          <title>carryon</title>
          <h1>Projects</h1>
          <ul className="rows">
            {!projects.some(({ project }) => project === here.project) && (
              <li>
                <Link href={to.project(here.project)}>{folderName(here.worktree)}</Link>
                <p className="facts">
                  <Badge>here</Badge>
                  <span>No sessions yet</span>
                </p>
              </li>
            )}
            {projects.map(({ project, worktree, sessions, prompts, updatedAt }) => (
              <li key={project}>
                <Link href={to.project(project)}>{folderName(worktree)}</Link>
                <Time at={updatedAt} />
                <p className="facts">
                  {project === here.project && <Badge>here</Badge>}
                  <span>{count(sessions, 'session')}</span>
                  <span>{count(prompts, 'prompt')}</span>
                  <span>{worktree}</span>
                </p>
              </li>
            ))}
          </ul>
        </>
      )}
    </Load>
  );
}

const TABS: Record<string, ComponentType<{ project: string }>> = {
  Sessions,
  Handoffs,
  Knowledge,
  Plans,
  Shield,
  Autopilot,
};

export function Project({ project, tab = 'sessions' }: { project: string; tab?: string }) {
  const [label, Tab] = Object.entries(TABS).find(([name]) => name.toLowerCase() === tab) ?? ['Sessions', Sessions];
  const tabs = Object.keys(TABS).map((name) => [
    name,
    to.project(project, name === 'Sessions' ? '' : name.toLowerCase()),
  ]);
  return (
    <Load view="projects" query={{}}>
      {({ projects, here }) => {
        const name = folderName([here, ...projects].find((each) => each.project === project)?.worktree ?? project);
        return (
          <>
            <title>{`${label} · ${name}`}</title>
            <h1>{name}</h1>
            <Tabs label="Project" tabs={Object.fromEntries(tabs)} />
            <Tab project={project} />
          </>
        );
      }}
    </Load>
  );
}

function Sessions({ project }: { project: string }) {
  const [words] = useQuery('title');
  const [harness] = useQuery('harness');
  const [branch] = useQuery('branch');
  const isWanted = (session: Data<'sessions'>[number]) =>
    (session.title ?? '').toLowerCase().includes(words.toLowerCase()) &&
    (!harness || session.harness === harness) &&
    (!branch || session.branch === branch);
  return (
    <Load view="sessions" query={{ project }}>
      {(sessions) =>
        sessions.length === 0 ? (
          <Empty>
            No session has been recorded here. <code>carryon ingest</code> reads past ones.
          </Empty>
        ) : (
          <>
            <div className="filters">
              <Field name="title" label="First prompt" />
              <Choice name="harness" label="Harness" choices={sessions.map((each) => each.harness)} />
              <Choice name="branch" label="Branch" choices={sessions.map((each) => each.branch)} />
            </div>
            {!sessions.some(isWanted) && <Empty>No session matches.</Empty>}
            <Rows items={sessions.filter(isWanted)}>
              {(session) => (
                <li key={session.id}>
                  <Link href={to.session(session.id)}>{session.title || session.id}</Link>
                  <Time at={session.updatedAt} />
                  <p className="facts">
                    <Badge>{session.harness}</Badge>
                    {session.branch && <span>{session.branch}</span>}
                    <span>{count(session.prompts, 'prompt')}</span>
                    <span>{count(session.events, 'event')}</span>
                  </p>
                </li>
              )}
            </Rows>
          </>
        )
      }
    </Load>
  );
}
