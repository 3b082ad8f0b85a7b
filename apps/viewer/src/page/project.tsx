import type { ComponentType } from 'react';
import { Link } from 'wouter';
import { type Data, Load, Pending } from './data.tsx';
import { Files } from './files.tsx';
import { Handoffs } from './handoffs.tsx';
import { Knowledge } from './knowledge.tsx';
import { Badge, Choice, count, Empty, Field, Rows, Tabs, Time, to, useProjects, useQuery } from './parts.tsx';
import { Plans } from './plans.tsx';
import { Autopilot, Shield } from './reports.tsx';

const TABS: Record<string, ComponentType<{ project: string }>> = {
  Sessions,
  Handoffs,
  Files,
  Knowledge,
  Plans,
  Shield,
  Autopilot,
};

export function Project({ project, tab = 'sessions' }: { project: string; tab?: string }) {
  const { all, projects, error } = useProjects();
  if (!projects) return <Pending error={error} />;
  const [label, Tab] = Object.entries(TABS).find(([name]) => name.toLowerCase() === tab) ?? ['Sessions', Sessions];
  const tabs = Object.keys(TABS).map((name) => [
    name,
    to.project(project, name === 'Sessions' ? '' : name.toLowerCase()),
  ]);
  const { name = project, worktree } = all.find((each) => each.project === project) ?? {};
  return (
    <>
      <title>{`${label} · ${name}`}</title>
      <h1>{name}</h1>
      <p className="facts">{worktree}</p>
      <Tabs label="Project" tabs={Object.fromEntries(tabs)} />
      <Tab project={project} />
    </>
  );
}

function Sessions({ project }: { project: string }) {
  const [words] = useQuery('title');
  const [harness] = useQuery('harness');
  const [branch] = useQuery('branch');
  const isWanted = (session: Data<'sessions'>[number]) =>
    session.name.toLowerCase().includes(words.toLowerCase()) &&
    (!harness || session.harness === harness) &&
    (!branch || session.branch === branch);
  return (
    <Load view="sessions" query={{ project }}>
      {(sessions) =>
        sessions.length === 0 ? (
          <Empty>
            No session has been recorded here. <code>carryon ingest</code> reads past ones, and{' '}
            <code>carryon install</code> has new ones recorded.
          </Empty>
        ) : (
          <>
            <div className="filters">
              <Field name="title" label="First prompt" />
              <Choice name="harness" label="Harness" choices={sessions.map((each) => each.harness)} />
              <Choice name="branch" label="Branch" choices={sessions.map((each) => each.branch)} />
            </div>
            <Rows items={sessions.filter(isWanted)} none="No session matches.">
              {(session) => (
                <li key={session.id}>
                  <Link href={to.session(session.id, session.author ? { project } : {})}>{session.name}</Link>
                  <Time at={session.updatedAt} />
                  <p className="facts">
                    <Badge>{session.harness}</Badge>
                    {session.author && <span>shared by {session.author}</span>}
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
