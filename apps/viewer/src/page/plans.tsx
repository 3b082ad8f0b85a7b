import { Link } from 'wouter';
import { type Data, Load } from './data.tsx';
import { Markdown } from './markdown.tsx';
import { Badge, Empty, isKnowledgeId, Problems, Rows, to, useQuery } from './parts.tsx';

const STATES = { done: '✓', active: '▸', pending: '○' };

export function Plans({ project }: { project: string }) {
  const [id] = useQuery('id');
  const [revision] = useQuery('revision');
  if (id)
    return (
      <Load view="plan" query={{ project, id, revision: Number(revision) || undefined }}>
        {(data) => <Plan project={project} {...data} />}
      </Load>
    );
  return (
    <Load view="plans" query={{ project }}>
      {({ plans, current, problems }) => (
        <>
          <Problems problems={problems} />
          {plans.length === 0 && (
            <Empty>
              No plan yet. <code>/carryon:plan</code> makes one that spans sessions.
            </Empty>
          )}
          <Rows items={plans}>
            {(plan) => (
              <li key={plan.id}>
                <Link href={to.project(project, 'plans', { id: plan.id })}>{plan.title}</Link>
                <time>{plan.updated}</time>
                <Facts plan={plan} isCurrent={plan.id === current} />
              </li>
            )}
          </Rows>
        </>
      )}
    </Load>
  );
}

function Facts({ plan: { status, scope, steps, issue }, isCurrent }: Pick<Data<'plan'>, 'plan' | 'isCurrent'>) {
  const done = steps.filter(({ state }) => state === 'done').length;
  return (
    <p className="facts">
      <Badge tone={status === 'active' ? 'good' : status === 'paused' && 'warn'}>{status}</Badge>
      {isCurrent && <Badge tone="relay">in hand</Badge>}
      <progress value={done} max={steps.length || 1} aria-label="Steps done" />
      <span>
        {done} of {steps.length} steps
      </span>
      <span>{scope}</span>
      {issue && <span>issue {issue}</span>}
    </p>
  );
}

function Plan({ project, plan, revision, why, text, isCurrent }: Data<'plan'> & { project: string }) {
  const revisions = Array.from({ length: plan.revision }, (_, index) => index + 1);
  const resolve = (target: string) =>
    isKnowledgeId(target) ? to.knowledge(project, target.replace(/(?:\.md)?(?:#.*)?$/, '')) : undefined;
  return (
    <article>
      <h2>{plan.title}</h2>
      <Facts plan={plan} isCurrent={isCurrent} />
      <ol className="steps card">
        {plan.steps.map(({ number, state, text: step }) => (
          <li key={number} className={state}>
            <span role="img" aria-label={state}>
              {STATES[state]}
            </span>{' '}
            {number}. {step}
          </li>
        ))}
      </ol>
      <nav aria-label="Revisions" className="tabs">
        {revisions.map((each) => (
          <Link
            key={each}
            href={to.project(project, 'plans', { id: plan.id, revision: each })}
            aria-current={each === revision ? 'page' : undefined}
          >
            Revision {each}
          </Link>
        ))}
      </nav>
      {why && <p className="quiet">Why it was revised: {why}</p>}
      <Markdown text={text} title={plan.title} resolve={resolve} />
      {plan.notes.map(({ title, text: note }, index) => (
        <section key={title + note} className="card">
          <h3>{title}</h3>
          <Markdown text={note} scope={`note${index}`} resolve={resolve} />
        </section>
      ))}
    </article>
  );
}
