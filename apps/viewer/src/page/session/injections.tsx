import type { Session } from '@carryon/core';
import { Link } from 'wouter';
import { Load } from '../data.tsx';
import { cost, count, Empty, Time, to } from '../parts.tsx';

const OCCASIONS = {
  compaction: 'after compaction',
  handoff: 'from a handoff',
  crash: 'after a crash',
  request: 'on request',
  clear: 'after /clear',
  start: 'at the start',
  resume: 'on resuming',
  prompt: 'for a prompt',
  failure: 'for a failed command',
  file: 'for a file that was opened',
  tool: 'for a call to its tools',
  notice: 'about the session',
};

export function Injections({ session }: { session: Session }) {
  const linkTo = (id: string) =>
    /^(?:personal|team|global):/.test(id)
      ? to.project(session.project, id.includes('/') ? 'knowledge' : 'plans', { id })
      : to.event(id);
  return (
    <Load view="injections" query={{ id: session.id }}>
      {(given) =>
        given.length === 0 ? (
          <Empty>carryon has added nothing to this session.</Empty>
        ) : (
          <>
            <p>
              {count(given.length, 'injection')}: {cost(given.reduce((sum, { bytes }) => sum + bytes, 0))}.
            </p>
            {given.map((each) => (
              <section key={each.deliveredAt + each.bytes} className="card">
                <p className="facts">
                  <strong>
                    {'form' in each ? `A ${each.form} baton` : each.occasion === 'notice' ? 'A notice' : 'History'}{' '}
                    {OCCASIONS[each.occasion]}
                  </strong>
                  <Time at={each.deliveredAt} />
                  <span>{cost(each.bytes)}</span>
                  {'from' in each && each.from !== session.id && <Link href={to.session(each.from)}>Its source</Link>}
                  {'ids' in each &&
                    each.ids.map((id) => (
                      <Link key={id} href={linkTo(id)}>
                        {id}
                      </Link>
                    ))}
                </p>
                {each.text ? (
                  <pre>{each.text}</pre>
                ) : (
                  <p className="quiet">Its text went when something in it was forgotten or masked.</p>
                )}
              </section>
            ))}
          </>
        )
      }
    </Load>
  );
}
